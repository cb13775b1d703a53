package dev.conclave.testing.blobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.blobs.BlobStore.Blob;
import dev.conclave.kit.tokens.Tokens;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every kind of blob store promises. */
abstract class BlobStoreContract {
    static final byte[] CONTENT = "kept".getBytes(UTF_8);
    static final String NAME = Tokens.sha256(CONTENT);

    @TempDir
    Path folder;

    BlobStore blobs;

    /** An empty store, which may use {@link #folder}. */
    abstract BlobStore newStore() throws IOException;

    @BeforeEach
    void open() throws IOException {
        blobs = newStore();
    }

    @Test
    void shouldGiveBackWhatWasPut() {
        for (byte[] content : List.of(new byte[0], CONTENT, random(70_000))) {
            var expected = new Blob(Tokens.sha256(content), content.length);
            assertThat(blobs.find(expected.sha256())).isEmpty();

            assertThat(blobs.put(content)).isEqualTo(expected);
            assertThat(blobs.put(new ByteArrayInputStream(content))).isEqualTo(expected);

            assertThat(blobs.find(expected.sha256())).contains(expected);
            assertThat(blobs.read(expected.sha256())).isEqualTo(content);
        }
    }

    @Test
    void shouldStreamALargeBlobAndLeaveNoPartOfIt() {
        byte[] content = random(20 << 20);

        Blob blob = blobs.put(new ByteArrayInputStream(content));

        assertThat(Tokens.sha256(blobs.read(blob.sha256()))).isEqualTo(Tokens.sha256(content));
        assertThat(folder).isDirectoryNotContaining("glob:**/incoming-*");
    }

    @Test
    void shouldKeepNothingOfAStreamThatBreaksOff() throws IOException {
        InputStream closed = InputStream.nullInputStream();
        closed.close();
        var broken = new SequenceInputStream(new ByteArrayInputStream(CONTENT), closed);

        assertThatThrownBy(() -> blobs.put(broken)).isInstanceOf(UncheckedIOException.class);

        assertThat(blobs.find(NAME)).isEmpty();
        assertThat(folder).isDirectoryNotContaining("glob:**/incoming-*");
    }

    @Test
    void shouldSayThatAMissingBlobIsMissing() {
        blobs.requireReachable();

        assertThatThrownBy(() -> blobs.open(NAME))
                .isInstanceOf(UncheckedIOException.class)
                .hasCauseInstanceOf(NoSuchFileException.class);
    }

    @Test
    void shouldRefuseANameThatIsNoHash() {
        blobs.put(CONTENT);

        for (String name : List.of("", "../" + NAME, NAME + "/", NAME.substring(1))) {
            assertThat(blobs.find(name)).isEmpty();
            assertThatIllegalArgumentException().isThrownBy(() -> blobs.open(name));
            assertThatIllegalArgumentException().isThrownBy(() -> blobs.deleteIfStoredBefore(name, Instant.MAX));
        }
    }

    @Test
    void shouldDeleteAnOldBlobOnce() {
        blobs.put(CONTENT);

        assertThat(blobs.deleteIfStoredBefore(NAME, Instant.EPOCH)).isFalse();
        assertThat(blobs.deleteIfStoredBefore(NAME, Instant.MAX)).isTrue();

        assertThat(blobs.find(NAME)).isEmpty();
        assertThat(blobs.deleteIfStoredBefore(NAME, Instant.MAX)).isTrue();
    }

    @Test
    void shouldKeepAnOldBlobThatIsStoredAgainBeforeOrDuringItsDeletion() {
        List<byte[]> contents =
                Stream.iterate(1, size -> size + 1).limit(20).map(this::random).toList();
        contents.forEach(blobs::put);
        blobs.put(CONTENT);
        Instant cutoff = nextSecond();

        blobs.put(CONTENT);
        assertThat(blobs.deleteIfStoredBefore(NAME, cutoff)).isFalse();
        assertThat(blobs.read(NAME)).isEqualTo(CONTENT);

        for (byte[] content : contents) {
            String name = Tokens.sha256(content);
            var deletion = CompletableFuture.supplyAsync(() -> blobs.deleteIfStoredBefore(name, cutoff));
            blobs.put(content);
            var _ = deletion.join();
            assertThat(blobs.read(name)).isEqualTo(content);
        }
    }

    @Test
    void shouldTakeTheSameBlobFromManyAtOnce() throws Exception {
        Callable<Blob> put = () -> blobs.put(new ByteArrayInputStream(CONTENT));

        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (var stored :
                    threads.invokeAll(Stream.generate(() -> put).limit(8).toList())) {
                assertThat(stored.get().sha256()).isEqualTo(NAME);
            }
        }

        assertThat(blobs.read(NAME)).isEqualTo(CONTENT);
    }

    /** S3 keeps times to the second, and a file system's clock lags a little. */
    private static Instant nextSecond() {
        Instant next = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
        await().until(() -> Instant.now().isAfter(next.plus(Duration.ofMillis(50))));
        return next;
    }

    byte[] random(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }
}
