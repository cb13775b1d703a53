package dev.conclave.worker.agent;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Helps a driver to save and restore the files in which an agent's program keeps its conversation. */
public final class ConversationFiles {
    private static final String ID = "session-id";

    private ConversationFiles() {}

    /** The plain files below the folder, which need not exist. */
    public static List<Path> in(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> tree = Files.walk(folder)) {
            return tree.filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
                    .toList();
        }
    }

    /** Copies the files whose relative paths match, and says whether there were any. */
    public static boolean copy(Path from, String glob, Path to) throws IOException {
        PathMatcher wanted = from.getFileSystem().getPathMatcher("glob:" + glob);
        List<Path> names =
                in(from).stream().map(from::relativize).filter(wanted::matches).toList();
        for (Path name : names) {
            Files.createDirectories(requireNonNull(to.resolve(name).getParent()));
            Files.copy(from.resolve(name), to.resolve(name), StandardCopyOption.REPLACE_EXISTING);
        }
        return !names.isEmpty();
    }

    /** Saves those files with the program's own name for the conversation, if it has given one. */
    public static void save(@Nullable String id, Path from, String glob, Path folder) throws IOException {
        if (id != null && copy(from, glob, folder.resolve("files"))) {
            Files.writeString(folder.resolve(ID), id);
        }
    }

    /** Puts the files of the earlier conversation back, and gives its name. Null if there is none. */
    public static @Nullable String restore(Session session, Path to) throws IOException {
        Path earlier = session.assignment().earlierConversation();
        if (earlier == null || !Files.exists(earlier.resolve(ID))) {
            return null;
        }
        String id = Files.readString(earlier.resolve(ID));
        return id.matches("\\w[\\w-]{0,199}") && copy(earlier.resolve("files"), "**", to) ? id : null;
    }
}
