package dev.conclave.worker.agent;

import dev.conclave.worker.json.JsonFields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * A file that came with the task.
 *
 * @param imageType its media type, if it goes to the model as an image
 */
public record TaskAttachment(
        String name, Path file, @Nullable String imageType) {
    static TaskAttachment of(Object json) {
        JsonFields fields = JsonFields.of(json);
        return new TaskAttachment(
                fields.text("name", ""), FileNames.of(fields.text("path", "")), fields.text("image_type"));
    }

    public JsonFields toJson() {
        return JsonFields.EMPTY
                .with("name", name)
                .with("path", FileNames.text(file))
                .with("image_type", imageType);
    }

    public String base64() throws IOException {
        return Base64.getEncoder().encodeToString(Files.readAllBytes(file));
    }
}
