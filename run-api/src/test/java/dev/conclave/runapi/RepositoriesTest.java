package dev.conclave.runapi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.RecordPhase;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentSalvaged;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Changes;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.GitHubCall;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.SynthesisCompleted;
import java.io.ByteArrayInputStream;
import java.net.http.HttpRequest;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A run on a repository, with the test in the parts of the manager, the bridge, the gateway and synthesis. */
@Tag("server")
class RepositoriesTest {
    private static final String BASE = "a".repeat(40);
    private static Stage stage;

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage(
                "{limits: {repository_bytes: 2048}, profiles: {default: {git: {repositories: ['acme/*']}}}}",
                Clock.systemUTC());
        stage.start();
        stage.keepOthersAlive();
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    @Test
    void shouldTakeOnlyABundleWithinTheLimit() {
        String bundle = "# v2 git bundle\n" + "x".repeat(2032);
        HttpRequest.BodyPublisher chunked = HttpRequest.BodyPublishers.ofInputStream(
                () -> new ByteArrayInputStream((bundle + "x").getBytes(UTF_8)));

        assertThat(Stage.json(stage.post("/uploads", bundle)).path("sha256").asString())
                .isEqualTo(Tokens.sha256(bundle));
        assertThat(stage.post("/uploads", "PK").body()).contains("not a git bundle");
        assertThat(stage.post("/uploads", bundle + "x").statusCode()).isEqualTo(413);
        assertThat(stage.send(stage.request("/uploads").POST(chunked)).body()).contains("limits.repository_bytes");
        assertThat(Stage.json(stage.get("/config/repos"))
                        .at("/profiles/default/branch_prefix")
                        .asString())
                .isEqualTo("conclave/");
    }

    @Test
    void shouldCarryThePinnedBaseAndASalvagedPatchThroughToTheCheck() {
        stage.submit("fix", "repository: {name: acme/shop}, synthesis: {check: [make]}, agents: [{name: a}]");
        var setup = new Attempt("fix", "setup", 1);
        assertThat(stage.launch(setup).getPolicy().getGit().getReadOnly()).isTrue();
        stage.platform.publish(stage.source.finished(
                setup,
                AgentFinished.newBuilder()
                        .setStatus("succeeded")
                        .setChanges(Changes.newBuilder().setBaseCommit(BASE).build())
                        .setArtifacts(List.of(new Artifact("snapshot.zip", "snap", 9L)))
                        .build()));

        var agent = new Attempt("fix", "a", 1);
        Assignment assignment = stage.launch(agent).getAssignment();
        assertThat(assignment.getCheckout().getSnapshot()).isEqualTo("snap");
        assertThat(assignment.getSystemPrompt().toString()).contains("conclave/fix-a", "[\"make\"]", "no force");
        Event opened = stage.source.ofAttempt(agent, EventTypes.GITHUB, "1");
        opened.setGithub(GitHubCall.newBuilder()
                .setRequestId("1")
                .setPhase(RecordPhase.OUTCOME)
                .setOperation("pull_request.create")
                .setTarget("t")
                .setDecision("allowed")
                .setReason("completed")
                .setPullRequestUrl("https://forge.test/pull/7")
                .build());
        stage.platform.publish(opened);
        Event salvaged = stage.source.ofAttempt(agent, EventTypes.AGENT_SALVAGED, "");
        salvaged.setAgentSalvaged(AgentSalvaged.newBuilder()
                .setChanges(Changes.newBuilder()
                        .setBaseCommit(BASE)
                        .setFiles(List.of("a.c"))
                        .setFileCount(1)
                        .build())
                .setArtifacts(List.of(new Artifact("changes.patch", "patch", 9L)))
                .build());
        stage.platform.publish(salvaged);
        stage.platform.publish(salvaged);
        stage.platform.publish(stage.source.failed(agent, FailureKind.TIMEOUT, "Too slow"));

        assertThat(stage.synthesisRequest("fix", 1)
                        .getCandidates()
                        .getFirst()
                        .getPatch()
                        .getSha256())
                .isEqualTo("patch");
        stage.synthesize(
                "fix",
                SynthesisCompleted.newBuilder()
                        .setRound(1)
                        .setJudges(List.of(JudgeRequest.newBuilder()
                                .setName("check-a")
                                .setTask("t")
                                .setJob("check")
                                .setSubject("a")
                                .build())));
        Checkout check =
                stage.launch(new Attempt("fix", "check-a", 1)).getAssignment().getCheckout();
        assertThat(List.of(
                        check.getJob(), check.getPatch(), check.getRepository().getBaseCommit()))
                .containsExactly("check", "patch", BASE);

        JsonNode run = Stage.json(stage.get("/runs?repository=ACME/shop")).at("/runs/0");
        assertThat(Stream.of(
                        "/repository/base_commit",
                        "/agents/0/files_changed/0",
                        "/agents/0/branch",
                        "/agents/0/pull_requests/0"))
                .map(pointer -> run.at(pointer).asString())
                .containsExactly(BASE, "a.c", "conclave/fix-a", "https://forge.test/pull/7");
        assertThat(Stage.json(stage.get("/runs?repository=acme/other")).path("runs"))
                .isEmpty();
    }
}
