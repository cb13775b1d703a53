package dev.conclave.audit;

import static dev.conclave.audit.Samples.finished;
import static dev.conclave.audit.Samples.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.audit.bundle.BundleVerifier;
import dev.conclave.audit.evidence.TrailEraser;
import dev.conclave.audit.rows.RowJson;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.testing.TestPlatform;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

@Tag("server")
class TrailErasureTest {
    private TestPlatform platform;
    private RunningAudit audit;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws Exception {
        platform = TestPlatform.create("");
        audit = RunningAudit.start(platform.platform());
    }

    @AfterEach
    void stop() throws Exception {
        audit.close();
        platform.close();
    }

    @Test
    void shouldKeepOnlySpendAndTheRecordEvenAfterARebuild() throws Exception {
        Artifact own = blob("its own");
        Artifact shared = blob("shared");
        Event call = Samples.modelCall("gone", "model", "0.25");
        call.getModel().setRoute("/secret");
        List.of(message("gone", "secret", own, shared), call, finished("gone"), message("stays", "x", shared))
                .forEach(platform::publish);
        audit.awaitRows("gone", 3);
        assertThat(audit.post("/api/v1/audit/rotate-key?actor=ada", "").statusCode())
                .isEqualTo(200);
        JsonNode costs = audit.json("/audit/costs?by=run,agent,model,day");
        Event erasure = control("gone", EventTypes.RUN_DELETED, null);

        List.of(erasure, message("gone", "a late secret"), erasure).forEach(platform::publish);

        assertErased(costs);
        assertThat(unused(erasure)).containsExactly(own.getSha256());
        assertThat(BundleVerifier.verify(audit.bundleOf("gone", folder.resolve("gone.zip")), audit.key())
                        .problems())
                .isEmpty();

        audit.jdbc().sql("drop schema audit cascade").update();
        audit.close();
        Files.delete(platform.platform().home().root().resolve("audit.checkpoint"));
        audit = RunningAudit.start(platform.platform());

        assertErased(costs);
    }

    @Test
    void shouldRecordTamperingAndSealNoRowThatFollowsIt() {
        audit.store(Samples.modelCall("run", "model", "1"), Samples.modelCall("run", "model", "2"), finished("run"));
        audit.jdbc().sql("update events set cost_usd = 0 where seq = 2").update();

        audit.context().getBean(TrailEraser.class).erase(control("run", EventTypes.RUN_DELETED, null));

        assertThat(audit.json("/audit/costs").at("/total/cost_usd").asInt()).isOne();
        assertThat(audit.rows("run_id=run")
                        .getLast()
                        .at("/control/changes/problem/from")
                        .asString())
                .startsWith("Row 2 of run run was edited");
    }

    @Test
    void shouldExcuseAMissingBlobOnlyInTheRunThatExpiredIt() throws Exception {
        Artifact snapshot = blob("snapshot");
        String changes = "{\"blobs\":{\"from\":[\"" + snapshot.getSha256() + "\"],\"to\":[]}}";
        Event expiry = control("old", EventTypes.WORKSPACE_EXPIRED, changes);
        String posing = "{\"type\":\"workspace.expired\",\"control\":{\"changes\":" + changes + "}}";
        audit.store(message("old", "x", snapshot), expiry, message("young", posing, snapshot));
        assertThat(unused(expiry, snapshot.getSha256())).isEmpty();

        platform.blobs().deleteIfStoredBefore(snapshot.getSha256(), Instant.MAX);

        assertThat(audit.json("/audit/verify?run_id=old").get("problems")).isEmpty();
        assertThat(BundleVerifier.verify(audit.bundleOf("old", folder.resolve("old.zip")), audit.key())
                        .problems())
                .isEmpty();
        assertThat(audit.firstProblem("")).startsWith("missing_blob young 1");
        audit.store(control("young", EventTypes.WORKSPACE_EXPIRED, changes));
        assertThat(unused(expiry, snapshot.getSha256())).containsExactly(snapshot.getSha256());
    }

    private void assertErased(JsonNode costs) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> audit.post("/internal/catch-up", "").statusCode() == 204);
        List<JsonNode> rows = audit.rows("run_id=gone");
        assertThat(rows)
                .extracting(row -> row.get("type").asString())
                .containsExactly("model.completed", "run.deleted");
        assertThat(rows.toString()).doesNotContain("secret");
        assertThat(rows.getLast().get("control").toString()).contains("ada", "{\"rows\":{\"from\":3,\"to\":1}}");
        assertThat(audit.json("/audit/costs?by=run,agent,model,day")).isEqualTo(costs);
        JsonNode verdict = audit.json("/audit/verify");
        assertThat(verdict.get("problems")).isEmpty();
        assertThat(verdict.get("removed_events").asInt()).isEqualTo(3);
    }

    private List<String> unused(Event event, String... blobs) {
        JsonNode answer = RowJson.parse(audit.post("/internal/unused-blobs/" + event.getId(), String.join("\n", blobs))
                .body());
        assertThat(answer.get("stored").asBoolean()).isTrue();
        return answer.get("unused").valueStream().map(JsonNode::asString).toList();
    }

    private static Event control(String run, String type, String changes) {
        Event event = Samples.of(run, type);
        event.setControl(Control.newBuilder()
                .setAction("delete")
                .setActor("ada")
                .setChanges(changes)
                .build());
        return event;
    }

    private Artifact blob(String text) {
        BlobStore.Blob blob = platform.blobs().put(text.getBytes(UTF_8));
        return new Artifact("file", blob.sha256(), blob.bytes());
    }
}
