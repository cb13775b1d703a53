package dev.conclave.cli.checkout;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary folder that only the user can read, removed with all in it. */
public record Scratch(Path folder) implements Closeable {
    public static Scratch create() throws IOException {
        return new Scratch(Files.createTempDirectory("conclave-"));
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
