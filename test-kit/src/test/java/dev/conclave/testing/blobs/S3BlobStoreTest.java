package dev.conclave.testing.blobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import com.sun.net.httpserver.HttpServer;
import dev.conclave.kit.blobs.BlobSettings;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.blobs.BlobStoreUnavailableException;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.testing.TestS3;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class S3BlobStoreTest extends BlobStoreContract {
    private static TestS3 s3;

    private final String prefix = "team/" + Tokens.random().substring(0, 8);
    private final String key = prefix + "/" + NAME.substring(0, 2) + "/" + NAME;

    @BeforeAll
    static void start() throws IOException {
        s3 = TestS3.start();
    }

    @AfterAll
    static void stop() throws IOException {
        if (s3 != null) {
            s3.close();
        }
    }

    @Override
    BlobStore newStore() throws IOException {
        return store("endpoint: '%s', bucket: conclave, prefix: %s".formatted(s3.endpoint(), prefix), s3.variables());
    }

    @Test
    void shouldLayBlobsOutAsAFolderDoesAndLeaveNothingElse() {
        blobs.put(CONTENT);
        blobs.deleteIfStoredBefore(NAME, Instant.EPOCH);

        assertThat(s3.keys()).filteredOn(found -> found.startsWith(prefix)).containsExactly(key);
    }

    @Test
    void shouldNotCallABlobStoredWhileItsDeletionIsUnderWay() {
        s3.put(key + ".deleting");

        assertThatThrownBy(() -> blobs.put(CONTENT)).isInstanceOf(BlobStoreUnavailableException.class);

        s3.delete(key + ".deleting");
        assertThat(blobs.put(CONTENT).sha256()).isEqualTo(NAME);
    }

    @Test
    void shouldWaitOutADeletionThatTakesSeconds() {
        s3.put(key + ".deleting");
        var deletion = CompletableFuture.runAsync(
                () -> {
                    s3.delete(key);
                    s3.delete(key + ".deleting");
                },
                CompletableFuture.delayedExecutor(3, TimeUnit.SECONDS));

        blobs.put(CONTENT);

        deletion.join();
        assertThat(blobs.read(NAME)).isEqualTo(CONTENT);
    }

    @Test
    void shouldTakeAWrongKeyForAnOutage() throws IOException {
        BlobStore denied = store(
                "endpoint: '%s', bucket: conclave, access_key: %s, secret_key: made-up-wrong-key"
                        .formatted(s3.endpoint(), TestS3.ACCESS_KEY),
                s3.variables());

        assertUnavailable(denied, "access is denied");
    }

    @Test
    void shouldTakeAMissingBucketForAnOutage() throws IOException {
        BlobStore lost = store("endpoint: '%s', bucket: other".formatted(s3.endpoint()), s3.variables());

        assertThatThrownBy(() -> lost.find(NAME)).hasMessageContaining("there is no such bucket");
        assertThatThrownBy(() -> lost.open(NAME)).hasMessageContaining("there is no such bucket");
    }

    @Test
    void shouldTakeADownloadThatBreaksOffAndAServerThatHasGoneForOutages() throws IOException {
        HttpServer failing = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        failing.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, CONTENT.length);
            exchange.getResponseBody().write("ke".getBytes(UTF_8));
            exchange.getResponseBody().flush();
            exchange.close();
        });
        failing.start();
        BlobStore cut = store(
                "endpoint: 'http://127.0.0.1:%d', bucket: conclave"
                        .formatted(failing.getAddress().getPort()),
                s3.variables());
        try {
            assertThatThrownBy(() -> cut.read(NAME))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContaining("Could not read");
        } finally {
            failing.stop(0);
        }

        assertUnavailable(cut, "does not answer");
    }

    @Test
    void shouldNameEveryFaultOfTheSettings() {
        assertThatThrownBy(() -> store("endpoint: 'http://me:made-up@s3.test', prefix: ../x, region: 'a b'", Map.of()))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContainingAll(
                        "blobs.s3.endpoint: must be a URL",
                        "blobs.s3.bucket: is required",
                        "blobs.s3.prefix: must be",
                        "blobs.s3.region: must be")
                .hasMessageNotContaining("made-up");
        assertThatThrownBy(() -> store("bucket: conclave, access_key: half", s3.variables()))
                .hasMessageContaining("blobs.s3.secret_key: is required");
        assertThatThrownBy(() -> store("bucket: conclave", Map.of("AWS_ACCESS_KEY_ID", "half")))
                .hasMessageContaining("export AWS_SECRET_ACCESS_KEY");
    }

    /** The SDK reads these properties before the environment, so nothing of the machine's own is found or asked. */
    @Test
    void shouldTakeCredentialsFromTheDefaultChainWhenNoneAreGiven() throws IOException {
        assumeThat(System.getenv().keySet()).noneMatch(name -> name.matches("AWS_(ACCESS|CONTAINER|WEB).*"));
        Path profiles = Files.writeString(folder.resolve("profiles"), "");
        Map<String, String> isolated = Map.of(
                "aws.disableEc2Metadata",
                "true",
                "aws.profile",
                "default",
                "aws.sharedCredentialsFile",
                profiles.toString(),
                "aws.configFile",
                Files.writeString(folder.resolve("config"), "").toString());
        String bucket = "endpoint: '%s', bucket: %s".formatted(s3.endpoint(), TestS3.BUCKET);
        isolated.forEach(System::setProperty);
        try {
            assertUnavailable(store(bucket, Map.of()), "there are no credentials");

            Files.writeString(
                    profiles,
                    "[default]\naws_access_key_id = %s\naws_secret_access_key = %s\n"
                            .formatted(
                                    s3.variables().get("AWS_ACCESS_KEY_ID"),
                                    s3.variables().get("AWS_SECRET_ACCESS_KEY")));
            BlobStore store = store(bucket, Map.of());

            assertThat(store.read(store.put(CONTENT).sha256())).isEqualTo(CONTENT);
        } finally {
            isolated.keySet().forEach(System::clearProperty);
        }
    }

    private static void assertUnavailable(BlobStore store, String advice) {
        for (ThrowingCallable call : List.<ThrowingCallable>of(
                () -> store.put(CONTENT),
                () -> store.find(NAME),
                () -> store.open(NAME),
                () -> store.deleteIfStoredBefore(NAME, Instant.MAX))) {
            assertThatThrownBy(call)
                    .isInstanceOf(BlobStoreUnavailableException.class)
                    .hasMessageContaining(advice)
                    .hasMessageNotContaining("made-up");
        }
    }

    private BlobStore store(String keys, Map<String, String> environment) throws IOException {
        var configuration = Configuration.load(
                Files.writeString(folder.resolve("conclave.yaml"), "blobs: {s3: {" + keys + "}}"), environment);
        return new BlobStore(BlobSettings.read(configuration).s3().orElseThrow(), folder);
    }
}
