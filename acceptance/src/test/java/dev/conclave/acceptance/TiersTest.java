package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.models.Reply;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** Tiers, stopping early and weights, from submission to result. */
@ExtendWith(SharedServer.Resolver.class)
class TiersTest {
    private static final String CHECKED = """
            task: Make the sum 3
            profile: bubblewrap
            files: {sum: "4\\n"}
            synthesis: {check: [sh, -c, "grep -x 3 sum || { echo the sum is $(cat sum); exit 1; }"], stop_early: %s}
            agents:
            """;

    private final Api api;

    TiersTest(SharedServer server) {
        api = server.api;
    }

    @Test
    void shouldTellALaterTierWhyThePatchesFailedAndSpareTheLast() {
        JsonNode run = api.run(CHECKED.formatted(false)
                + agent("cheap", 1, "echo 5 > sum")
                + agent("strong", 2, "grep -q 'the sum is 5' $CONCLAVE_INPUT && echo 3 > sum")
                + agent("dearest", 3, "true"));

        assertThat(run.at("/result/winner").asString()).as("%s", run).isEqualTo("strong");
        assertThat(Api.texts(run.path("agents"), "/status")).containsExactly("succeeded", "succeeded", "skipped");
        assertThat(run.at("/result/skipped"))
                .hasToString("[{\"agent\":\"dearest\",\"reason\":\"a patch had passed\"}]");
        assertThat(api.send("POST", "/runs/" + run.path("id").asString() + "/retry", "{}")
                        .body())
                .contains("has no agent that failed");
    }

    @Test
    void shouldStopTheOthersOnceAPatchHasPassed() {
        JsonNode run =
                api.run(CHECKED.formatted(true) + agent("slow", 1, "sleep 600") + agent("quick", 1, "echo 3 > sum"));

        assertThat(run.at("/result/winner").asString()).as("%s", run).isEqualTo("quick");
        assertThat(run.at("/result/summary").asString())
                .contains("Stopped early, since a patch had passed and was not flagged: slow.");
    }

    @Test
    void shouldNeverStartAnAgentThatCannotChangeTheVote() {
        JsonNode run =
                api.run("task: t\nprofile: bubblewrap\nmax_concurrent: 1\nsynthesis: {stop_early: true}\nagents:\n"
                        + agent("a", 1, "echo 42") + agent("b", 1, "echo 42") + agent("c", 1, "echo 7")
                        + agent("d", 2, "echo 7"));

        assertThat(Api.texts(run.path("agents"), "/attempt")).as("%s", run).containsExactly("1", "1", "0", "0");
        assertThat(Api.texts(run.at("/result/skipped"), "/agent")).containsExactly("c", "d");
    }

    @Test
    void shouldLearnFromABatchWhichModelToBelieveAndRecommendIt(SharedServer server) throws IOException {
        server.provider.script(request -> Reply.text(request.model().equals("claude-sage") ? "right" : "wrong"));
        String panel = """
                profile: docker
                synthesis: {weights: learnt}
                agents:
                  - {name: parrot, model: claude-parrot, environment: local, replicas: 2}
                  - {name: sage, model: claude-sage, environment: local}
                """;
        assertThat(api.answer(panel + "task: First")).isEqualTo("wrong");

        String report = server.user
                .conclave(
                        "batch",
                        "run",
                        server.user.write("panel.yaml", panel).toString(),
                        server.user
                                .write("tasks.csv", "task,expected\n" + "Say it,right\n".repeat(32))
                                .toString(),
                        "--max-concurrent",
                        "5")
                .succeeded()
                .out();
        JsonNode result = api.run(panel + "task: Last").path("result");

        assertThat(report).contains("than sage alone", "\"model\": \"claude-sage\"");
        assertThat(result.path("winner").asString()).as("%s", result).isEqualTo("sage");
        assertThat(result.at("/weights/claude-sage").asDouble())
                .isGreaterThan(result.at("/weights/claude-parrot").asDouble());
        assertThat(result.path("probability").asDouble()).isBetween(0.5, 1.0);
    }

    private static String agent(String name, int tier, String script) {
        return "  - {name: %s, tier: %d, driver: command, command: [sh, -c, \"%s\"]}\n".formatted(name, tier, script);
    }
}
