package dev.conclave.worker.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The files by which a repository configures an agent's CLI. */
public final class ProjectFiles {
    private static final int MOST_BYTES = 1 << 20;

    private ProjectFiles() {}

    /** Those of the names that exist, in each folder from the workspace down to where the agent starts. */
    public static List<Path> find(Session session, String... names) {
        var found = new ArrayList<Path>();
        for (Path folder = session.directory().normalize();
                folder != null && folder.startsWith(session.workspace().normalize());
                folder = folder.getParent()) {
            for (int i = names.length - 1; i >= 0; i--) {
                if (Files.exists(folder.resolve(names[i]))) {
                    found.addFirst(folder.resolve(names[i]));
                }
            }
        }
        return found;
    }

    /** The first MiB, with no byte order mark. Empty for anything but a plain file. */
    public static String read(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return "";
        }
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(MOST_BYTES), UTF_8).replaceFirst("^\uFEFF", "");
        }
    }

    /** Says in one message, if there are any, which files had no effect or only some. */
    public static void reportLeftOut(Session session, List<Path> files) {
        if (!files.isEmpty()) {
            int prefix = FileNames.text(session.workspace().normalize()).length() + 1;
            session.note("Hooks, servers and variables were left out, from "
                    + files.stream()
                            .map(file -> FileNames.text(file).substring(prefix))
                            .collect(Collectors.joining(", "))
                    + ". Give the agent 'project_settings: all' to use them.");
        }
    }
}
