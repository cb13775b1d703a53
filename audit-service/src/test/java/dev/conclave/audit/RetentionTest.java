package dev.conclave.audit;

import static dev.conclave.audit.Samples.NOON;
import static dev.conclave.audit.Samples.agentFinished;
import static dev.conclave.audit.Samples.at;
import static dev.conclave.audit.Samples.finished;
import static dev.conclave.audit.Samples.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.conclave.audit.bundle.BundleVerifier;
import dev.conclave.audit.evidence.Retention;
import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.proof.VerificationResult;
import dev.conclave.audit.store.EventWriter;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.service.Platform;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.LargeValue;
import dev.conclave.testing.SharedServers;
import dev.conclave.testing.TestPlatform;
import java.io.IOException;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The two ways in which rows go on purpose: by age, and with a database that is then rebuilt. */
@Tag("server")
class RetentionTest {
    private static final Instant OLD = NOON.minus(Duration.ofDays(31));

    private TestPlatform platform;
    private RunningAudit audit;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws Exception {
        platform = TestPlatform.create(
                "audit: {retention_days: 30}",
                Map.of(),
                Clock.offset(Clock.systemUTC(), Duration.between(Instant.now(), NOON)));
        audit = RunningAudit.start(platform.platform());
    }

    @AfterEach
    void stop() throws Exception {
        audit.close();
        platform.close();
    }

    @Test
    void shouldVerifyAModelsBodyAndRemoveItWithItsRun() throws IOException {
        Artifact body = blob("what the model replied", OLD);
        Event call = at(OLD, Samples.modelCall("asked", "model", "0.1"));
        call.getModel().setBody(new LargeValue("what", body.getSha256(), body.getBytes()));
        audit.store(call);
        assertThat(audit.json("/audit/verify").get("blobs").asInt()).isEqualTo(1);

        audit.store(at(OLD, finished("asked")));

        await().untilAsserted(() -> {
            sweep();
            assertThat(platform.blobs().find(body.getSha256())).isEmpty();
        });
        assertThat(audit.json("/audit/verify").get("ok").asBoolean()).isTrue();
    }

    @Test
    void shouldRemoveOldRunsAndOnlyTheirOwnBlobsAndStillVerify() throws IOException {
        Artifact own = blob("own", OLD);
        Artifact shared = blob("shared with a young run", OLD);
        Artifact answer = blob("also the answer", OLD);
        Artifact again = blob("stored again since", NOON);
        audit.close();
        try (var database = Database.open(platform.platform().database().get(), "audit")) {
            new EventWriter(
                            database,
                            new Keyring(platform.platform().home().root().resolve("audit.key"), database.jdbc()))
                    .append(List.of(
                            at(OLD, message("young", "began long ago", shared)),
                            at(NOON, finished("young")),
                            at(OLD, message("unfinished", "paused")),
                            at(OLD, Samples.of("_system", "control")),
                            at(NOON, Samples.of("_system", "control")),
                            at(OLD, message("old", "files", own, shared, answer, again)),
                            at(OLD, agentFinished("old", "1", answer)),
                            at(OLD, finished("old"))));
        }

        audit = RunningAudit.start(platform.platform());

        await().until(() -> platform.blobs().find(own.getSha256()).isEmpty());
        sweep();
        assertThat(List.of(shared, answer, again))
                .allMatch(kept -> platform.blobs().find(kept.getSha256()).isPresent());
        assertThat(places()).containsExactly("young 1", "young 2", "unfinished 1", "_system 2");
        assertThat(audit.json("/audit/verify").toString())
                .contains("\"ok\":true", "\"events\":4", "\"removed_events\":4");
        assertThat(audit.get("/runs/old/events").statusCode()).isEqualTo(410);
        Path bundle = audit.send("/audit/export?run_id=old&format=bundle", BodyHandlers.ofFile(folder.resolve("b")))
                .body();
        assertThat(BundleVerifier.verify(bundle, audit.key()))
                .extracting(VerificationResult::ok, VerificationResult::removedEvents)
                .containsExactly(true, 3L);

        audit.store(at(OLD, message("old", "late", answer)));
        assertThat(places()).endsWith("old 4");
        sweep();
        assertThat(places()).doesNotContain("old 4");
        assertThat(platform.blobs().find(answer.getSha256())).isPresent();
        assertThat(audit.json("/audit/verify").get("ok").asBoolean()).isTrue();
    }

    @Test
    void shouldKeepARunThatWasMadeToLookOld() {
        audit.store(at(NOON, message("aged", "young")), at(NOON, finished("aged")));
        audit.jdbc().sql("update events set time_ms = 0").update();

        sweep();

        assertThat(places()).containsExactly("aged 1", "aged 2");
        assertThat(audit.firstProblem("")).isEqualTo("altered_row aged 1");
    }

    @Test
    void shouldRebuildAnEmptyDatabaseFromTheTopicAndSaySo() throws IOException {
        Platform first = platform.platform();
        List.of(at(NOON, message("r", "one")), at(NOON, finished("r"))).forEach(platform::publish);
        audit.awaitRows("r", 2);
        String before = audit.get("/audit/export").body();
        audit.close();

        audit = RunningAudit.start(RunningAudit.node(first, first.node(), first.home(), SharedServers.newDatabase()));

        audit.awaitRows("r", 2);
        assertThat(audit.get("/audit/export").body()).isEqualTo(before);
        assertThat(audit.firstProblem("")).startsWith("rolled_back");
        Files.delete(first.home().root().resolve("audit.checkpoint"));
        assertThat(audit.json("/audit/verify").get("ok").asBoolean()).isTrue();

        Platform stranger = RunningAudit.node(
                first, "stranger", Home.open(folder), first.database().get());
        assertThatThrownBy(() -> RunningAudit.start(stranger)).rootCause().hasMessageContaining("audit.key_file");
    }

    private void sweep() {
        audit.context().getBean(Retention.class).removeBefore(NOON.minus(Duration.ofDays(30)));
    }

    private List<String> places() {
        return audit.rows("limit=100").stream()
                .map(row -> row.get("run_id").asString() + " " + row.get("seq"))
                .toList();
    }

    private Artifact blob(String content, Instant stored) throws IOException {
        String sha256 = platform.blobs().put(content.getBytes(UTF_8)).sha256();
        Path file =
                platform.platform().blobFolder().resolve(sha256.substring(0, 2)).resolve(sha256);
        Files.setLastModifiedTime(file, FileTime.from(stored));
        return new Artifact("file", sha256, (long) content.length());
    }
}
