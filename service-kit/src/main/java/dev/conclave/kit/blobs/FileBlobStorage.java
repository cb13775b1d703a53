package dev.conclave.kit.blobs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;

/** Blobs as files. */
record FileBlobStorage(Path folder) implements BlobStorage {
    /** How the name of a file begins that is not a blob yet. */
    static final String INCOMING = "incoming-";

    @Override
    public void store(String sha256, byte[] content) throws IOException {
        try {
            Files.setLastModifiedTime(pathOf(sha256), FileTime.from(Instant.now()));
            var _ = size(sha256);
        } catch (IOException missingOrAnotherUsers) {
            Path partial = Files.createTempFile(Files.createDirectories(folder), INCOMING, "");
            try {
                store(sha256, Files.write(partial, content));
            } finally {
                Files.deleteIfExists(partial);
            }
        }
    }

    @Override
    public void store(String sha256, Path file) throws IOException {
        sync(file);
        Path target = pathOf(sha256);
        Path shard = Files.createDirectories(target.getParent());
        Files.move(file, target, StandardCopyOption.ATOMIC_MOVE);
        sync(shard);
    }

    @Override
    public long size(String sha256) throws IOException {
        return Files.size(pathOf(sha256));
    }

    @Override
    public InputStream open(String sha256) throws IOException {
        return Files.newInputStream(pathOf(sha256));
    }

    @Override
    public boolean deleteIfStoredBefore(String sha256, Instant cutoff) throws IOException {
        Path blob = pathOf(sha256);
        if (!isOlder(blob, cutoff)) {
            return false;
        }
        // A put either comes before the move, and shows in the second look, or finds no file and writes a new one.
        Path aside = blob.resolveSibling(sha256 + ".deleting");
        Files.move(blob, aside, StandardCopyOption.ATOMIC_MOVE);
        if (isOlder(aside, cutoff)) {
            Files.delete(aside);
            return true;
        }
        Files.move(aside, blob, StandardCopyOption.ATOMIC_MOVE);
        return false;
    }

    @Override
    public String toString() {
        return folder.toString();
    }

    private Path pathOf(String sha256) {
        return folder.resolve(BlobStorage.placeOf(sha256));
    }

    private static boolean isOlder(Path file, Instant cutoff) throws IOException {
        return Files.getLastModifiedTime(file).toInstant().isBefore(cutoff);
    }

    private static void sync(Path path) throws IOException {
        try (var channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }
}
