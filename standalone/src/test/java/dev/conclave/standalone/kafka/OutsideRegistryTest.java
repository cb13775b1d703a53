package dev.conclave.standalone.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.kit.kafka.RecordDecoder;
import dev.conclave.kit.registry.SchemaRegistry;
import dev.conclave.schemas.RunRequest;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.MockRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutsideRegistryTest {
    private static final String FILE_ONLY = """
            {"type": "record", "name": "Theirs", "fields": [{"name": "run_file", "type": "string"}]}""";

    private MockRegistry mock;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws IOException {
        mock = new MockRegistry();
    }

    @AfterEach
    void stop() {
        mock.close();
    }

    @Test
    void shouldRegisterOnceAndThenOnlyLookUp() throws Exception {
        int id = connect(mock.configuration(), Duration.ZERO).idOf(Topics.EVENTS);
        int before = mock.calls().size();

        assertThat(connect(mock.configuration(), Duration.ZERO).idOf(Topics.EVENTS))
                .isEqualTo(id)
                .isGreaterThan(1000);
        assertThat(mock.calls()).contains("POST /subjects/p.events-value/versions 200");
        assertThat(mock.calls().stream().skip(before)).noneMatch(call -> call.contains("/versions"));
    }

    @Test
    void shouldReadAProducersOwnSchemaAndRememberIt() throws Exception {
        SchemaRegistry registry = connect(mock.configuration(), Duration.ZERO);
        int id = mock.register(FILE_ONLY);

        mock.setAway(true);
        assertThatThrownBy(() -> decode(registry, id)).isInstanceOf(UncheckedIOException.class);
        mock.setAway(false);
        assertThat(decode(registry, id)).isEqualTo(new RunRequest(null, "x"));
        mock.setAway(true);
        assertThat(decode(registry, id)).isEqualTo(new RunRequest(null, "x"));
    }

    @Test
    void shouldRefuseARecordWhoseSchemaIsMissingOrOfAnotherKind() throws Exception {
        SchemaRegistry registry = connect(mock.configuration(), Duration.ZERO);

        for (int id : List.of(-1, 1, mock.register("syntax = \"proto3\";"), mock.register("\"string\""))) {
            assertThatThrownBy(() -> decode(registry, id)).isInstanceOf(BadRecordException.class);
        }
    }

    @Test
    void shouldWaitForARegistryThatIsAwayAtTheStart() throws Exception {
        mock.setAway(true);
        assertThatThrownBy(() -> connect(mock.configuration(), Duration.ZERO)).hasMessageContaining("answered 503");

        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            Future<SchemaRegistry> connecting =
                    thread.submit(() -> connect(mock.configuration(), Duration.ofSeconds(30)));
            await().until(() -> mock.calls().size() > 1);
            mock.setAway(false);

            assertThat(connecting.get().idOf(Topics.RUN_REQUESTS)).isEqualTo(1001);
        }
    }

    @Test
    void shouldNameTheFixForAWrongLoginWithoutShowingIt() {
        assertThatThrownBy(() -> connect(mock.configuration().replace("made-up", "wrong"), Duration.ofDays(1)))
                .hasMessageContainingAll("401", "user and password")
                .hasMessageNotContaining("wrong");
        assertThatThrownBy(() -> connect("schema_registry: {url: 'http://a:b@127.0.0.1', password: c}", Duration.ZERO))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContainingAll("a login goes in user and password", "user: is required");
    }

    private SchemaRegistry connect(String configuration, Duration patience) throws IOException, InterruptedException {
        RegistrySettings settings = Configuration.load(
                        Files.writeString(folder.resolve("conclave.yaml"), configuration), Map.of())
                .read(Set.of("schema_registry"), root -> RegistrySettings.read(root.get("schema_registry")))
                .orElseThrow();
        return OutsideRegistry.connect(settings, "p.", patience);
    }

    private static RunRequest decode(SchemaRegistry registry, int id) {
        byte[] value = ByteBuffer.allocate(7)
                .put((byte) 0)
                .putInt(id)
                .put(new byte[] {2, 'x'})
                .array();
        return RecordDecoder.decode(Topics.RUN_REQUESTS, new ConsumerRecord<>("t", 0, 0, "k", value), registry);
    }
}
