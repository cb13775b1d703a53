package dev.conclave.kit.blobs;

import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Immutable blobs, each named by its SHA-256, in a folder or a bucket. A blob is durable before {@code put} returns, so
 * a record that refers to it never outlives it.
 *
 * <p>A fault is an {@link UncheckedIOException}. Only one whose cause is a {@link NoSuchFileException} says that the
 * blob is not there; any other is an outage, after which the same call may succeed.
 */
public final class BlobStore {
    private static final Pattern NAME = Pattern.compile("[0-9a-f]{64}");

    public record Blob(String sha256, long bytes) {}

    private final BlobStorage storage;
    private final Path staging;

    public BlobStore(Path folder) {
        this(new FileBlobStorage(folder), folder);
    }

    /** A stream's name is known only at its end, so it waits in the staging folder until then. */
    public BlobStore(S3Settings bucket, Path staging) {
        this(new S3BlobStorage(bucket), staging);
    }

    private BlobStore(BlobStorage storage, Path staging) {
        this.storage = storage;
        this.staging = staging;
    }

    /** Fails, with what to check, unless the store can be asked for blobs. */
    public void requireReachable() {
        var _ = find("0".repeat(64));
    }

    /** A blob that is there already counts as stored now, so that {@link #deleteIfStoredBefore} spares it. */
    public Blob put(byte[] content) {
        String sha256 = Tokens.sha256(content);
        try {
            storage.store(sha256, content);
            return new Blob(sha256, content.length);
        } catch (IOException e) {
            throw unstored(e);
        }
    }

    /** Stores all that the stream gives, never holding it in memory. The caller bounds it and closes it. */
    public Blob put(InputStream content) {
        try {
            Path partial = Files.createTempFile(Files.createDirectories(staging), FileBlobStorage.INCOMING, "");
            try {
                MessageDigest digest = Tokens.newDigest();
                long bytes;
                try (var file = FileChannel.open(partial, StandardOpenOption.WRITE)) {
                    bytes = content.transferTo(new DigestOutputStream(Channels.newOutputStream(file), digest));
                }
                var blob = new Blob(HexFormat.of().formatHex(digest.digest()), bytes);
                storage.store(blob.sha256(), partial);
                return blob;
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            throw unstored(e);
        }
    }

    /** The blob of that name. Empty also for text that is no SHA-256. */
    public Optional<Blob> find(String sha256) {
        try {
            return NAME.matcher(sha256).matches()
                    ? Optional.of(new Blob(sha256, storage.size(sha256)))
                    : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw unreadable(sha256, e);
        }
    }

    /** A stream that breaks off throws, and never just ends. */
    public InputStream open(String sha256) {
        try {
            return storage.open(checked(sha256));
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
        try {
            return storage.deleteIfStoredBefore(checked(sha256), cutoff);
        } catch (NoSuchFileException gone) {
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException("Could not delete the blob " + sha256 + " in " + storage, e);
        }
    }

    private static String checked(String sha256) {
        if (!NAME.matcher(sha256).matches()) {
            throw new IllegalArgumentException("A blob's name is 64 lower-case hexadecimal digits");
        }
        return sha256;
    }

    private UncheckedIOException unstored(IOException cause) {
        return new UncheckedIOException("Could not store a blob in " + storage, cause);
    }

    private UncheckedIOException unreadable(String sha256, IOException cause) {
        return new UncheckedIOException("Could not read the blob " + sha256 + " in " + storage, cause);
    }
}
