package dev.conclave.audit.proof;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** Writes the small files that the evidence keeps outside the database. */
public final class PrivateFiles {
    private PrivateFiles() {}

    /** The file gets mode 0600, and after a crash holds either its old text or the new one. */
    public static void replace(Path file, String text) throws IOException {
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        Path partial = Files.createTempFile(folder, "audit", ".partial");
        try {
            Files.writeString(partial, text, StandardOpenOption.SYNC);
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            try (var directory = FileChannel.open(folder)) {
                directory.force(true);
            }
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
