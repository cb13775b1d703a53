package dev.conclave.kit.blobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlobStoreTest {
    private static final byte[] CONTENT = "kept".getBytes(UTF_8);
    private static final Instant CUTOFF = Instant.parse("2020-01-01T00:00:00Z");

    @TempDir
    Path folder;

    @Test
    void shouldDeleteAnOldBlobOnce() throws IOException {
        var blobs = new BlobStore(folder);
        String name = aged(blobs.put(CONTENT));

        assertThat(blobs.deleteIfStoredBefore(name, CUTOFF)).isTrue();

        assertThat(blobs.find(name)).isEmpty();
        assertThat(blobs.deleteIfStoredBefore(name, CUTOFF)).isTrue();
    }

    @Test
    void shouldKeepAnOldBlobThatWasStoredAgain() throws IOException {
        var blobs = new BlobStore(folder);
        String name = aged(blobs.put(CONTENT));

        blobs.put(CONTENT);

        assertThat(blobs.deleteIfStoredBefore(name, CUTOFF)).isFalse();
        assertThat(blobs.read(name)).isEqualTo(CONTENT);
    }

    private String aged(BlobStore.Blob blob) throws IOException {
        Path file = folder.resolve(blob.sha256().substring(0, 2)).resolve(blob.sha256());
        Files.setLastModifiedTime(file, FileTime.from(CUTOFF.minusSeconds(1)));
        return blob.sha256();
    }
}
