package dev.conclave.kit.blobs;

import dev.conclave.kit.tokens.Tokens;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A folder of immutable files, each named by its SHA-256. A blob is on disk before {@code put} returns, so a record
 * that refers to it never outlives it. A fault of the disk is an {@link UncheckedIOException}.
 */
public final class BlobStore {
    private static final Pattern NAME = Pattern.compile("[0-9a-f]{64}");

    public record Blob(String sha256, long bytes) {}

    private final Path folder;

    public BlobStore(Path folder) {
        this.folder = folder;
    }

    /** A blob that is there already counts as stored now, so that {@link #deleteIfStoredBefore} spares it. */
    public Blob put(byte[] content) {
        String sha256 = Tokens.sha256(content);
        try {
            Files.setLastModifiedTime(pathOf(sha256), FileTime.from(Instant.now()));
            return new Blob(sha256, Files.size(pathOf(sha256)));
        } catch (IOException missingOrAnotherUsers) {
            return put(new ByteArrayInputStream(content));
        }
    }

    /** Stores all that the stream gives. The caller bounds it and closes it. */
    public Blob put(InputStream content) {
        try {
            Path partial = Files.createTempFile(Files.createDirectories(folder), "incoming-", "");
            try {
                MessageDigest digest = Tokens.newDigest();
                long bytes;
                try (var file = FileChannel.open(partial, StandardOpenOption.WRITE)) {
                    bytes = content.transferTo(new DigestOutputStream(Channels.newOutputStream(file), digest));
                    file.force(true);
                }
                var blob = new Blob(HexFormat.of().formatHex(digest.digest()), bytes);
                Path target = pathOf(blob.sha256());
                Path shard = Files.createDirectories(target.getParent());
                Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
                try (var directory = FileChannel.open(shard)) {
                    directory.force(true);
                }
                return blob;
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Could not store a blob in " + folder, e);
        }
    }

    /** The blob of that name. Empty also for text that is no SHA-256. */
    public Optional<Blob> find(String sha256) {
        try {
            return NAME.matcher(sha256).matches()
                    ? Optional.of(new Blob(sha256, Files.size(pathOf(sha256))))
                    : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw unreadable(sha256, e);
        }
    }

    public InputStream open(String sha256) {
        try {
            return Files.newInputStream(pathOf(sha256));
        } catch (IOException e) {
            throw unreadable(sha256, e);
        }
    }

    public byte[] read(String sha256) {
        try (InputStream content = open(sha256)) {
            return content.readAllBytes();
        } catch (IOException e) {
            throw unreadable(sha256, e);
        }
    }

    /** Deletes the blob unless it has been stored since the cutoff. True if it is gone. */
    public boolean deleteIfStoredBefore(String sha256, Instant cutoff) {
        Path blob = pathOf(sha256);
        Path aside = blob.resolveSibling(sha256 + ".deleting");
        try {
            if (!isOlder(blob, cutoff)) {
                return false;
            }
            // A put either comes before the move, and shows in the second look, or finds no file and writes a new one.
            Files.move(blob, aside, StandardCopyOption.ATOMIC_MOVE);
            if (isOlder(aside, cutoff)) {
                Files.delete(aside);
                return true;
            }
            Files.move(aside, blob, StandardCopyOption.ATOMIC_MOVE);
            return false;
        } catch (NoSuchFileException gone) {
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException("Could not delete the blob " + sha256 + " in " + folder, e);
        }
    }

    private static boolean isOlder(Path file, Instant cutoff) throws IOException {
        return Files.getLastModifiedTime(file).toInstant().isBefore(cutoff);
    }

    private Path pathOf(String sha256) {
        if (!NAME.matcher(sha256).matches()) {
            throw new IllegalArgumentException("A blob's name is 64 lower-case hexadecimal digits");
        }
        return folder.resolve(sha256.substring(0, 2)).resolve(sha256);
    }

    private UncheckedIOException unreadable(String sha256, IOException cause) {
        return new UncheckedIOException("Could not read the blob " + sha256 + " in " + folder, cause);
    }
}
