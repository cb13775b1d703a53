package dev.conclave.runapi.agents;

import dev.conclave.kit.text.Texts;
import java.util.List;
import java.util.stream.Stream;

/** Paths that a run file names inside the workspace. */
public final class WorkspacePaths {
    private static final int MAX_NAME_BYTES = 255;
    private static final int MAX_PATH_BYTES = 1024;

    private WorkspacePaths() {}

    /**
     * The path without empty and {@code .} segments. It is empty for the workspace itself.
     *
     * @throws IllegalArgumentException if it could lead out of the workspace, or no file system would take it
     */
    public static String normalise(String path) {
        List<String> names = Stream.of(path.split("/", -1))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
        if (path.startsWith("/") || names.contains("..")) {
            throw new IllegalArgumentException(
                    "must stay inside the workspace; use a relative path with no '..', such as src/data.csv");
        }
        if (path.contains("\\") || path.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("has a backslash or a control character; separate folders with /");
        }
        if (Texts.exceeds(path, MAX_PATH_BYTES) || names.stream().anyMatch(n -> Texts.exceeds(n, MAX_NAME_BYTES))) {
            throw new IllegalArgumentException(
                    "is too long; keep each name within 255 bytes, and the path within 1,024");
        }
        return String.join("/", names);
    }
}
