package dev.conclave.kit.blobs;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import software.amazon.awssdk.core.sync.RequestBody;

/**
 * Blobs as objects.
 *
 * <p>S3 cannot delete on the condition that an object is old, so a deletion keeps a marker beside the blob from before
 * its last look until it is done. A store that finds no marker after its upload, and then finds the blob, cannot lose
 * it: a deletion that begins later sees the new time.
 */
final class S3BlobStorage implements BlobStorage {
    private static final String MARKER = ".deleting";

    /** Longer than the requests of a deletion can take, so an older marker is that of a process that died. */
    private static final Duration MARKER_LIFE = Duration.ofMinutes(5);

    /** Ten seconds in all: a store may hold back a deletion that meets an upload, as SeaweedFS does for two. */
    private static final int TRIES = 50;

    private static final Duration PAUSE = Duration.ofMillis(200);

    private final S3Bucket bucket;

    S3BlobStorage(S3Settings settings) {
        bucket = new S3Bucket(settings);
    }

    @Override
    public void store(String sha256, byte[] content) throws IOException {
        upload(BlobStorage.placeOf(sha256), RequestBody.fromBytes(content));
    }

    @Override
    public void store(String sha256, Path file) throws IOException {
        upload(BlobStorage.placeOf(sha256), RequestBody.fromFile(file));
    }

    @Override
    public long size(String sha256) throws IOException {
        return existing(BlobStorage.placeOf(sha256)).bytes();
    }

    @Override
    public InputStream open(String sha256) throws IOException {
        return bucket.get(BlobStorage.placeOf(sha256));
    }

    @Override
    public boolean deleteIfStoredBefore(String sha256, Instant cutoff) throws IOException {
        String key = BlobStorage.placeOf(sha256);
        bucket.put(key + MARKER, RequestBody.empty());
        boolean old =
                bucket.head(key).map(blob -> blob.stored().isBefore(cutoff)).orElse(true);
        if (old) {
            bucket.delete(key);
        }
        // After a failure the marker stays, since the deletion may still be on its way.
        bucket.delete(key + MARKER);
        return old;
    }

    @Override
    public String toString() {
        return bucket.toString();
    }

    private void upload(String key, RequestBody content) throws IOException {
        Optional<S3Bucket.Entry> blob = Optional.empty();
        for (int tried = 0; tried < TRIES; tried++) {
            if (blob.isEmpty()) {
                bucket.put(key, content);
            }
            Optional<S3Bucket.Entry> marker = bucket.head(key + MARKER);
            blob = bucket.head(key);
            if (blob.isPresent() && (marker.isEmpty() || isAbandoned(marker.get(), blob.get()))) {
                return;
            }
            pause();
        }
        throw new BlobStoreUnavailableException(
                "Retention is deleting " + key + " in " + bucket + ". Try again in a few minutes.",
                new IOException("the blob is marked for deletion"));
    }

    /** Both times are by the bucket's clock. */
    private static boolean isAbandoned(S3Bucket.Entry marker, S3Bucket.Entry justStored) {
        return marker.stored().plus(MARKER_LIFE).isBefore(justStored.stored());
    }

    private S3Bucket.Entry existing(String key) throws NoSuchFileException {
        Optional<S3Bucket.Entry> entry = bucket.head(key);
        if (entry.isEmpty()) {
            bucket.requireExists();
        }
        return entry.orElseThrow(() -> new NoSuchFileException(key));
    }

    private static void pause() throws InterruptedIOException {
        try {
            Thread.sleep(PAUSE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
