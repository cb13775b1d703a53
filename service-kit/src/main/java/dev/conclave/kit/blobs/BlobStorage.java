package dev.conclave.kit.blobs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;

/**
 * Where a {@link BlobStore} keeps its blobs. Names have been checked, and a blob that is known not to be there is a
 * {@link NoSuchFileException}. A blob that is stored while it is being deleted stays.
 */
sealed interface BlobStorage permits FileBlobStorage, S3BlobStorage {
    void store(String sha256, byte[] content) throws IOException;

    /** It may take the file away. */
    void store(String sha256, Path file) throws IOException;

    long size(String sha256) throws IOException;

    InputStream open(String sha256) throws IOException;

    boolean deleteIfStoredBefore(String sha256, Instant cutoff) throws IOException;

    /** The same in a folder and in a bucket, so that any tool can copy one to the other. */
    static String placeOf(String sha256) {
        return sha256.substring(0, 2) + "/" + sha256;
    }
}
