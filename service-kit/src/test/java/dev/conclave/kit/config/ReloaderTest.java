package dev.conclave.kit.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.Reload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloaderTest {
    private static final String FIRST =
            "models: {price: 1}\nproviders: {key: '${KEY}'}\ngit: {url: '${TOKEN}', auth: {a: '${KEY}'}}\n";

    @TempDir
    Path folder;

    private final Map<String, String> inUse = new ConcurrentHashMap<>();
    private Reloader reloader;

    @BeforeEach
    void start() throws IOException {
        write("secrets.yaml", "{KEY: old, TOKEN: old}");
        Configuration configuration = Configuration.load(write("conclave.yaml", FIRST), Map.of());
        reloader = configuration.reloader();
        List<Reloader.Participant> parts = List.of(
                fresh -> use(
                        "price",
                        fresh.read(
                                Set.of("models"),
                                root -> root.get("models")
                                        .get("price")
                                        .integer(0, 9)
                                        .orElse(0))),
                fresh -> use(
                        "key",
                        fresh.read(
                                Set.of("providers"),
                                root -> root.get("providers").get("key").text())));
        parts.forEach(part -> part.prepare(configuration).run());
        parts.forEach(reloader::join);
        configuration.variable("TOKEN");
    }

    @Test
    void shouldApplyWhatItCanAndNameWhatNeedsARestart() throws IOException {
        write("secrets.yaml", "{KEY: new, TOKEN: new}");
        write("conclave.yaml", "\uFEFF" + FIRST.replace("1", "2").replace("\n", "\r\n") + "limits: {request_bytes: 5}");

        Reload first = reloader.reload();
        Reload second = reloader.reload();

        assertThat(inUse).isEqualTo(Map.of("price", "2", "key", "new"));
        assertThat(first.getApplied()).containsExactly("git", "models", "providers", "secrets");
        assertThat(second.getApplied()).isEmpty();
        assertThat(second.getNeedsRestart()).containsExactly("git", "limits");
        assertThat(reloader.inForce().at("/models/price").asInt()).isEqualTo(2);
        assertThat(reloader.inForce().has("limits")).isFalse();
        assertThat(reloader.inForce().path("git").propertyNames()).containsExactlyInAnyOrder("url", "auth");
    }

    @Test
    void shouldChangeNothingWhenOnePartFindsAFault() throws IOException {
        write("secrets.yaml", "{KEY: new}");
        write("conclave.yaml", FIRST.replace("1", "dear"));

        assertThatThrownBy(reloader::reload).hasMessageContaining("models.price");
        assertThat(inUse).isEqualTo(Map.of("price", "1", "key", "old"));
        assertThat(reloader.latest()).isNull();
    }

    @Test
    void shouldRefuseAFileThatHasGone() throws IOException {
        Files.delete(folder.resolve("conclave.yaml"));

        assertThatThrownBy(reloader::reload).hasMessageContaining("is gone");
    }

    @Test
    void shouldFollowAnotherProcessAndTellItsOwnFaults() throws IOException {
        write("conclave.yaml", FIRST.replace("1", "3"));
        hear("sound");
        assertThat(inUse).containsEntry("price", "3");

        write("conclave.yaml", "models: [");
        hear("faulty");

        assertThat(reloader.latest().getFaults()).singleElement().asString().contains("conclave.yaml");
        assertThat(inUse).containsEntry("price", "3");
    }

    private void hear(String id) {
        reloader.follow(
                "run-api/other",
                Heartbeat.newBuilder()
                        .setService("run-api")
                        .setNode("other")
                        .setTime(Instant.EPOCH)
                        .setReload(Reload.newBuilder().setId(id).build())
                        .build());
        await().until(() ->
                reloader.latest() != null && reloader.latest().getId().equals(id));
    }

    private Runnable use(String name, Object value) {
        return () -> inUse.put(name, value.toString());
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }
}
