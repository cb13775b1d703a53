package dev.conclave.runapi;

import static dev.conclave.runapi.Holder.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Failure;
import java.math.BigDecimal;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@Tag("server")
class BatchesTest {
    private static final String TEMPLATE = """
            id: ignored
            metadata: {team: shop}
            agents: [{name: a, driver: command, command: [x], env: {V: 1.10}}]
            """;
    private static final String TASKS = "id,task,expected\nfirst,One?,1\nsecond,Two?,2\n";

    private static Stage stage;

    private final Set<String> seen = new HashSet<>();

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage("", Clock.systemUTC());
        stage.start();
        stage.keepOthersAlive();
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    @Test
    void shouldResumeAfterACancelAndARestartWithoutRepeatingAFinishedTask() {
        String batch = submit(admin(), "");
        String first = nextRun(batch);
        assertThat(stage.task(new Attempt(first, "a", 1), "running")
                        .getAssignment()
                        .getEnv())
                .isEqualTo("{\"V\":\"1.10\"}");
        answer(first, "1");
        var cut = new Attempt(nextRun(batch), "a", 1);
        stage.launch(cut);

        admin().post("/batches/" + batch + "/cancel", "");
        stage.task(cut, "stopped");
        stage.platform.publish(stage.source.finished(
                cut, AgentFinished.newBuilder().setStatus("cancelled").build()));
        assertThat(ended(batch).path("status").asString()).isEqualTo("cancelled");
        admin().post("/batches/" + batch + "/resume", "");
        String again = nextRun(batch);
        stage.context.close();
        stage.start();
        answer(again, "wrong");

        JsonNode done = ended(batch);
        assertThat(done.path("status").asString()).isEqualTo("succeeded");
        assertThat(done.path("runs").findValuesAsString("id")).containsExactly(first, again);
        assertThat(admin().json("/runs?metadata.batch=" + batch + "&metadata.team=shop")
                        .path("runs"))
                .hasSize(3);
        JsonNode agent = admin().json("/batches/" + batch + "/report").at("/agents/0");
        assertThat(agent.path("pass_rate").decimalValue()).isEqualByComparingTo("0.5");
    }

    @Test
    void shouldStopWhereTheBudgetIsTooSmallAndGoOnWithAHigherOne() {
        String batch = submit(admin(), ", max_cost_usd: 0.5");
        String starved = nextRun(batch);
        assertThat(budgetOf(starved)).isEqualByComparingTo("0.5");
        var attempt = new Attempt(starved, "a", 1);
        stage.launch(attempt);
        stage.platform.publish(stage.source.finished(
                attempt,
                AgentFinished.newBuilder()
                        .setStatus("failed")
                        .setFailure(new Failure("budget", "No money."))
                        .build()));
        stage.decide(starved, 1);

        JsonNode stopped = ended(batch);
        assertThat(stopped.path("status").asString()).isEqualTo("stopped");
        assertThat(stopped.at("/tasks/pending").asInt()).isEqualTo(2);

        admin().post("/batches/" + batch + "/resume", "{max_cost_usd: 3}");
        assertThat(budgetOf(nextRun(batch))).isEqualByComparingTo("3");
        assertRefused(admin().post("/batches/" + batch + "/resume", ""), 409, "has not ended");
    }

    @Test
    void shouldHideABatchFromOtherRunnersAndStopItWithItsToken() {
        Holder owner = admin().create("name: owner, role: runner");
        Holder stranger = admin().create("name: stranger, role: runner");
        String batch = submit(owner, "");
        String run = nextRun(batch);

        for (String route : List.of("", "/report")) {
            assertRefused(stranger.get("/batches/" + batch + route), 404, "There is no batch");
        }
        for (String route : List.of("/cancel", "/resume")) {
            assertRefused(stranger.post("/batches/" + batch + route, ""), 404, "There is no batch");
        }
        assertThat(owner.get("/runs/" + run).statusCode()).isEqualTo(200);

        admin().post("/tokens/owner/revoke", "");
        answer(run, "1");
        assertThat(ended(batch).path("reason").asString()).contains("revoked");
    }

    @Test
    void shouldRefuseAFaultyTemplateOrTaskBeforeAnyRun() {
        assertRefused(post(admin(), "agents: []\n", "[{task: t}]", ""), 400, "agents");
        assertRefused(post(admin(), TEMPLATE, "[{task: t}, {id: b}]", ""), 400, "tasks:2: tasks.task: is required");
        assertRefused(post(admin(), TEMPLATE, "[" + "1,".repeat(1 << 20) + "1]", ""), 413, "as text");
    }

    private static Holder admin() {
        return Holder.admin(stage);
    }

    private static String submit(Holder holder, String keys) {
        HttpResponse<String> reply = post(holder, TEMPLATE, Json.MAPPER.writeValueAsString(TASKS), keys);
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(202);
        return Stage.json(reply).path("id").asString();
    }

    private static HttpResponse<String> post(Holder holder, String template, String tasks, String keys) {
        return holder.post(
                "/batches",
                "{run_file: " + Json.MAPPER.writeValueAsString(template) + ", tasks: " + tasks + ", max_concurrent: 1"
                        + keys + "}");
    }

    private String nextRun(String batch) {
        List<String> fresh = Stage.soon()
                .until(
                        () -> admin().json("/batches/" + batch).path("runs").findValuesAsString("id").stream()
                                .filter(id -> !seen.contains(id))
                                .toList(),
                        ids -> !ids.isEmpty());
        assertThat(fresh).as("the runs under way").hasSize(1);
        seen.addAll(fresh);
        return fresh.getFirst();
    }

    private static void answer(String run, String answer) {
        var attempt = new Attempt(run, "a", 1);
        stage.launch(attempt);
        stage.answer(attempt, answer);
        stage.decide(run, 1);
    }

    private static JsonNode ended(String batch) {
        return admin().json("/batches/" + batch + "?wait=30");
    }

    private static BigDecimal budgetOf(String run) {
        return admin().json("/runs/" + run).path("max_cost_usd").decimalValue();
    }
}
