package dev.conclave.sandbox.backend;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The folders of a {@code PATH} that exist, each once and with its links resolved. */
public record SearchPath(List<Path> folders) {
    public static final String USUAL = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    /** Relative entries are left out: they would name whatever folder the server was started in. */
    public static SearchPath of(String path) {
        return new SearchPath(Arrays.stream(path.split(":", -1))
                .filter(entry -> entry.startsWith("/"))
                .flatMap(entry -> real(entry).stream())
                .filter(Files::isDirectory)
                .distinct()
                .toList());
    }

    /** The first program of that name. */
    public Optional<Path> find(String program) {
        return folders.stream()
                .map(folder -> folder.resolve(program))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** The path with no link in it. Empty if there is no such file, or none that the server may see. */
    public static Optional<Path> real(Path path) {
        try {
            return Optional.of(path.toRealPath());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The same for text, which in the server's locale may be no path at all. */
    public static Optional<Path> real(String path) {
        try {
            return real(Path.of(path));
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }

    @Override
    public String toString() {
        return folders.stream().map(Path::toString).collect(Collectors.joining(":"));
    }
}
