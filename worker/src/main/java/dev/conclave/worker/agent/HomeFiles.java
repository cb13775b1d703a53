package dev.conclave.worker.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Files in the agent's home, where a setup or a mount may have brought the user's own. */
public final class HomeFiles {
    private HomeFiles() {}

    public static void writeUnlessThere(Session session, String name, String content) throws IOException {
        Path file =
                FileNames.of(requireNonNull(session.environment().get("HOME"))).resolve(name);
        Path folder = Files.createDirectories(requireNonNull(file.getParent()));
        if (Files.notExists(file) && Files.isWritable(folder)) {
            Files.write(file, content.getBytes(UTF_8));
        }
    }
}
