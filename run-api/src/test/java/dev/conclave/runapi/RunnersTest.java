package dev.conclave.runapi;

import static dev.conclave.runapi.Holder.assertRefused;
import static dev.conclave.runapi.Stage.json;
import static dev.conclave.runapi.Stage.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What the controllers narrow for a runner. No audit service answers here; the acceptance tests have a real one. */
@Tag("server")
class RunnersTest {
    private static Stage stage;
    private static Holder admin;
    private static Holder ann;
    private static Holder bob;

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage("""
                gateway: {hosts: {intranet.example.test: 127.0.0.1}}
                profiles:
                  default: {}
                  payroll: {network: {allow: [payroll.example.test]}}
                """, Clock.systemUTC());
        stage.start();
        stage.keepOthersAlive();
        admin = Holder.admin(stage);
        ann = admin.create("name: ann, role: runner, profiles: [default, payroll]");
        bob = admin.create("name: bob, role: runner");
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    @Test
    void shouldListOnlyItsOwnRunsWhateverItAsks() {
        ann.submit("anns", "metadata: {list: x}");
        bob.submit("bobs", "metadata: {list: x}");

        assertThat(bob.json("/runs?metadata.list=x&limit=1").get("next_cursor").isNull())
                .isTrue();
        assertThat(bob.json("/runs?metadata.list=x").findValuesAsString("id")).containsExactly("bobs");
        assertThat(bob.json("/runs?started_by=ann").path("runs")).isEmpty();
        assertThat(admin.json("/runs?metadata.list=x").findValuesAsString("owner"))
                .containsExactly("bob", "ann");
    }

    @Test
    void shouldNotHandOverARunWhoseIdAndContentAreGuessed() {
        ann.submit("taken");

        assertThat(ann.submit("taken").statusCode()).isEqualTo(202);
        assertRefused(bob.submit("taken"), 409, "'taken'");
        assertThat(bob.submit("taken").body())
                .isEqualTo(bob.submit("taken", "max_concurrent: 1").body());
        assertRefused(bob.submit("kafka-0-7"), 409, "another id");
    }

    @Test
    void shouldTellNothingOfAProfileThatItIsNotGiven() {
        assertRefused(bob.submit("p1", "profile: payroll"), 403, "'payroll' is not given to bob; use one of: default");
        assertRefused(bob.submit("p2", "profile: payrol"), 403, "'payrol' is not given to bob; use one of: default");
        assertThat(bob.submit("p3", "profile: [payroll]").body()).doesNotContain("payroll");
        assertThat(List.of("/config", "/config/domains", "/config/repos")).allSatisfy(path -> {
            assertThat(bob.json(path).propertyNames()).containsExactly("profiles");
            assertThat(bob.json(path).path("profiles").propertyNames()).containsExactly("default");
            assertThat(ann.json(path).path("profiles").propertyNames()).containsExactly("default", "payroll");
        });
        assertThat(admin.json("/config").has("gateway")).isTrue();
    }

    @Test
    void shouldShowOnlyTheFreezesThatHoldItUp() {
        admin.post("/admin/freeze?profile=payroll", "");

        assertThat(bob.json("/status").path("frozen")).isEmpty();
        assertThat(ann.json("/status").path("frozen")).hasSize(1);
    }

    @Test
    void shouldLetARunUseOnlyABundleThatItsOwnerUploaded() {
        String bundle = "# v2 git bundle\nthe payroll's code";
        String repository = "repository: {bundle: '" + Tokens.sha256(bundle) + "'}";
        String beforeAnyUpload = bob.submit("b1", repository).body();
        ann.post("/uploads", bundle);

        assertThat(bob.submit("b1", repository).body())
                .contains("names no upload")
                .isEqualTo(beforeAnyUpload);
        assertThat(ann.submit("a1", repository).statusCode()).isEqualTo(202);
        bob.post("/uploads", bundle);
        assertThat(bob.submit("b1", repository).statusCode()).isEqualTo(202);
    }

    @Test
    void shouldServeAnArtifactAsSoonAsItsRunShowsItButNotToARunThatOnlyNamesIt() {
        String sha256 = stage.platform.blobs().put("the patch".getBytes(UTF_8)).sha256();
        var patch = new Artifact("changes.patch", sha256, 9L);

        finish(ann, "made", AgentFinished.newBuilder().setArtifacts(List.of(patch)));
        finish(bob, "named", AgentFinished.newBuilder().setAnswer(sha256).setOutput(patch.toString()));

        assertThat(ann.get("/artifacts/" + sha256).body()).isEqualTo("the patch");
        assertRefused(bob.get("/artifacts/" + sha256), 503, "audit");
    }

    private static void finish(Holder holder, String id, AgentFinished.Builder outcome) {
        holder.submit(id);
        var attempt = new Attempt(id, "a", 1);
        stage.task(attempt, "running");
        stage.platform.publish(
                stage.source.finished(attempt, outcome.setStatus("succeeded").build()));
        soon().until(() -> {
            JsonNode run = json(holder.get("/runs/" + id));
            return run.at("/agents/0/status").asString().equals("succeeded");
        });
    }
}
