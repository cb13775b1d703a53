package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Runs that go on from an ended one, and keep what was paid for. */
@ExtendWith(SharedServer.Resolver.class)
class RerunTest {
    private static final String PANEL = """
            task: Make the sum 3
            profile: bubblewrap
            files: {sum: "4\\n"}
            setup: [sh, -c, "date +%N > made"]
            agents:
              - {name: near, driver: command, command: [sh, -c, "echo 2 > sum; cat made"]}
              - {name: slow, driver: command, command: [sh, -c, "case $CONCLAVE_RUN in *-first) exit 1;; esac; echo 3 > sum; cat made"]}
            synthesis: {check: [grep, -x, "3", sum]}
            """;

    @Test
    void shouldRetryOnlyWhatFailedAndRecheckWithNoAgent(SharedServer server) {
        JsonNode first = server.api.run("id: rerun-first\n" + PANEL);
        assertThat(first.path("status").asString()).isEqualTo("failed");
        assertThat(server.user
                        .conclave("run", "--from", "rerun-first", "--task", "Go on")
                        .exited(2)
                        .err())
                .contains("has no winner", "--from rerun-first:near");

        JsonNode retried = server.user
                .conclave("retry", "rerun-first", "--json")
                .succeeded()
                .json();
        JsonNode rechecked = server.user
                .conclave("recheck", "rerun-first", "--check", "grep -x 2 sum", "--json")
                .succeeded()
                .json();

        assertThat(retried.at("/result/winner").asString()).isEqualTo("slow");
        assertThat(Api.texts(retried.path("agents"), "/attempt")).containsExactly("0", "1");
        assertThat(Api.texts(retried.path("agents"), "/answer"))
                .as("what the one setup made")
                .containsOnly(first.at("/agents/0/answer").asString());
        assertThat(rechecked.at("/result/winner").asString()).isEqualTo("near");
        assertThat(Api.texts(rechecked.path("agents"), "/attempt")).containsOnly("0");
        assertThat(server.user.conclave("show", "rerun-first").succeeded().out())
                .containsSubsequence(
                        "Lineage",
                        retried.path("id").asString() + ", a retry of rerun-first",
                        "a recheck of rerun-first");
        assertThat(server.user
                        .conclave("runs", "--parent", "rerun-first")
                        .succeeded()
                        .out())
                .hasLineCount(3)
                .contains("retry of rerun-first");
        assertThat(server.user
                        .conclave("retry", retried.path("id").asString())
                        .exited(2)
                        .err())
                .contains("no agent that failed");

        server.user.conclave("delete", "rerun-first").succeeded();
        assertThat(server.user.conclave("retry", "rerun-first").exited(2).err()).contains("was deleted");
        assertThat(server.user
                        .conclave(
                                "shell", "--from", retried.path("id").asString() + ":near", "--", "cat", "sum", "made")
                        .succeeded()
                        .out())
                .contains("2", first.at("/agents/0/answer").asString());
    }

    @Test
    void shouldNotCrownAForkThatDidNothingAndGiveAnotherDriverASummary(SharedServer server) {
        server.api.run("id: idle-parent\n" + PANEL);
        server.provider.script(_ -> Reply.text("Nothing to do"));

        JsonNode run = server.api.run("""
                task: Add a note
                from: {run: idle-parent}
                agents: [{name: idle, driver: builtin}, {name: busy, command: [sh, -c, "echo three > note"]}]""");

        assertThat(Api.texts(run.at("/result/standings"), "/outcome"))
                .as("%s", run)
                .containsExactly("won", "no_changes");
        assertThat(Api.texts(run.at("/agents/1/files_changed"), "")).containsExactly("note", "sum");
        assertThat(run.at("/lineage/note").asString()).contains("No transcript is stored for slow");
        assertThat(server.provider.requests().getLast().body().toString()).contains("earlier_work", "Make the sum 3");
    }

    @Test
    void shouldLetARunnerForkOnlyWhatItMayRead(SharedServer server) {
        server.api.run("id: admins-own\n" + SharedServer.script("bubblewrap", "echo secret"));
        String token = Json.MAPPER
                .readTree(server.api
                        .send("POST", "/tokens", "{name: forker, role: runner, profiles: [bubblewrap]}")
                        .body())
                .path("token")
                .asString();
        var runner = new Api(server.api.base(), token);

        HttpResponse<String> refused = runner.send("POST", "/runs", "{task: Repeat it, from: {run: admins-own}}");

        assertThat(refused.statusCode()).isEqualTo(404);
        assertThat(refused.body().replace("admins-own", "none"))
                .isEqualTo(runner.send("POST", "/runs", "{task: Repeat it, from: {run: none}}")
                        .body());
        String own =
                runner.run(SharedServer.script("bubblewrap", "cat")).path("id").asString();
        assertThat(runner.answer("{task: Repeat it, from: {run: " + own + "}}")).isEqualTo("Repeat it");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max_turns | max_turns: 1      | 5
            budget    | max_turns: 1000   | 0.03
            timeout   | timeout_seconds: 4 | 5
            """)
    void shouldContinueAnAgentThatRanOut(String kind, String limit, String budget, SharedServer server) {
        server.provider.script(request -> request.mentions("Go on")
                ? Reply.text("Done")
                : Reply.toolCall(
                                "shell",
                                kind.equals("timeout") && !request.toolResults().isEmpty()
                                        ? "{\"command\": \"sleep 60\"}"
                                        : "{\"command\": \"true\"}")
                        .using(100, 1000, 0));
        JsonNode first = server.api.run(
                "{task: Count far, profile: bubblewrap, max_cost_usd: %s, agents: [{name: a, max_tokens: 1000, %s}]}"
                        .formatted(budget, limit));
        assertThat(first.at("/agents/0/failure/kind").asString())
                .as("%s", first)
                .isEqualTo(kind);

        assertThat(server.api.answer("{task: Go on, max_cost_usd: 1, from: {run: %s}}"
                        .formatted(first.path("id").asString())))
                .isEqualTo("Done");

        ModelRequest last = server.provider.requests().getLast();
        assertThat(last.body().toString()).contains("Count far").doesNotContain("earlier_work");
        assertThat(last.toolResults().isEmpty()).isEqualTo(kind.equals("max_turns"));
    }

    @Test
    void shouldAskACouncilAFurtherQuestion(SharedServer server) {
        server.provider.script(request -> Reply.text(
                request.mentions("previous_results") || request.mentions("final_answer")
                        ? "{\"final_answer\": \"Take the train\", \"confidence\": 80, \"consensus_level\": \"strong\", \"summary\": \"Agreed\"}"
                        : request.mentions("You love ships") ? "By sea" : "By land"));
        String id = server.api.run("""
                task: How to travel?
                agents:
                  - {name: sailor, environment: local, system_prompt: You love ships}
                  - {name: walker, environment: local}
                synthesis: {strategy: chairman}""").path("id").asString();

        JsonNode run = server.api.run("{task: 'And in winter?', from: {run: " + id + "}}");

        assertThat(Api.texts(run.path("agents"), "/name")).as("%s", run).containsExactly("sailor", "walker");
        assertThat(server.provider.requests())
                .filteredOn(request -> request.mentions("And in winter?") && request.mentions("You love ships"))
                .singleElement()
                .satisfies(request -> assertThat(request.body().toString())
                        .contains("By sea", "Take the train")
                        .doesNotContain("By land"));
    }
}
