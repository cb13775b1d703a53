package dev.conclave.runapi.runfile;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.agents.WorkspacePaths;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads what a run file hands to its agents, or has echoed. */
final class RunInputs {
    private static final int MAX_METADATA_BYTES = 64 * 1024;

    private RunInputs() {}

    static String task(Value task) {
        String text = task.text("");
        if (text.isBlank()) {
            task.problem((task.isPresent() ? "is empty" : "is required") + "; say what the agents are to do");
        }
        return Texts.clean(text);
    }

    static Map<String, String> metadata(Value metadata) {
        var clean = new LinkedHashMap<String, String>();
        metadata.textMap().forEach((key, value) -> clean.put(Texts.clean(key), Texts.clean(value)));
        if (Json.MAPPER.writeValueAsBytes(clean).length > MAX_METADATA_BYTES) {
            metadata.problem("is larger than 64 KiB; keep labels here, and put data in context or files");
        }
        return clean;
    }

    static @Nullable String context(Value context) {
        return context.isPresent() ? Json.MAPPER.writeValueAsString(context.json()) : null;
    }

    /** As a JSON object from normalised path to content. */
    static @Nullable String files(Value files) {
        var contents = new TreeMap<String, String>();
        var places = new LinkedHashMap<String, Value>();
        files.entries().forEach((written, file) -> {
            try {
                String path = WorkspacePaths.normalise(written);
                if (path.isEmpty() || written.endsWith("/")) {
                    file.problem("names a folder; name a file, such as data/input.csv");
                } else if (contents.put(path, file.text("")) != null) {
                    file.problem("is a second name for " + path + "; remove one");
                }
                places.put(path, file);
            } catch (IllegalArgumentException e) {
                file.problem(String.valueOf(e.getMessage()));
            }
        });
        places.forEach((path, file) -> {
            String below = contents.ceilingKey(path + "/");
            if (below != null && below.startsWith(path + "/")) {
                file.problem("is a file, but also the folder of " + below + "; rename one");
            }
        });
        return contents.isEmpty() ? null : Json.MAPPER.writeValueAsString(contents);
    }
}
