package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The built-in agent in real sandboxes, alone and beside the real agent CLIs. */
@ExtendWith(SharedServer.Resolver.class)
class BuiltinAgentTest {
    private static final String COMMAND = "echo product=$((6 * 7))";

    @Test
    void shouldMixEveryKindOfModelAgentAndAuditTheirToolsAlike(SharedServer server) {
        server.provider.script(BuiltinAgentTest::computeThenAnswer);

        JsonNode run = server.api.run("""
                task: What is 6 x 7?
                profile: bubblewrap
                max_concurrent: 4
                agents:
                  - {name: claude, driver: claude-code}
                  - {name: codex, driver: codex}
                  - {name: builtin, model: gpt-5.5}
                  - {name: local, environment: local, model: claude-adviser}
                """);

        assertThat(Api.texts(run.path("agents"), "/answer")).as("%s", run).containsExactly("42", "42", "42", "42");
        assertThat(run.at("/result/consensus_level").asString()).isEqualTo("strong");
        List<JsonNode> rows = server.api.events(run.path("id").asString(), "tool=shell").stream()
                .filter(row -> row.at("/message/kind").asString().equals("tool_result"))
                .toList();
        assertThat(Api.texts(rows, "/agent")).containsExactlyInAnyOrder("claude", "codex", "builtin");
        assertThat(rows).allSatisfy(row -> {
            assertThat(row.path("tool_name").asString()).isEqualTo("shell");
            assertThat(row.path("input_summary").asString()).contains(COMMAND);
            assertThat(row.path("output_summary").asString()).contains("product=42");
            assertThat(row.path("duration_ms").isIntegralNumber()).isTrue();
            assertThat(row.at("/message/tool/command").asString()).contains(COMMAND);
            assertThat(row.at("/message/tool/directory").asString()).isEqualTo("/workspace");
            assertThat(row.at("/message/tool/exit_code").asInt(-1)).isZero();
        });
    }

    @Test
    void shouldSubmitAFormWithChromiumInASandbox(SharedServer server) {
        String form = server.site.serve("/order-form", "text/html", """
                <title>Order</title><img src="https://tracker.example.test/pixel.png">
                <form method=post action=/order><input name=item><button>Buy</button></form>""".getBytes(UTF_8));
        server.site.serve(
                "/order",
                exchange -> Site.reply(
                        exchange,
                        "text/html",
                        ("Ordered " + new String(exchange.getRequestBody().readAllBytes(), UTF_8)).getBytes(UTF_8)));
        script(
                server,
                "browser",
                List.of(
                        "{\"action\": \"open\", \"url\": \"" + form + "\"}",
                        "{\"action\": \"fill\", \"selector\": \"input\", \"value\": \"teapot\"}",
                        "{\"action\": \"click\", \"selector\": \"text=Buy\"}",
                        "{\"action\": \"screenshot\"}"));

        JsonNode run =
                server.api.run("{task: Order a teapot, profile: bubblewrap, agents: [{name: a, tools: [browser]}]}");

        assertThat(run.at("/agents/0/answer").asString("")).as("%s", run).contains("Ordered item=teapot");
        assertThat(Api.texts(run.path("denied_hosts"), "")).containsExactly("tracker.example.test");
        assertThat(run.at("/agents/0/artifacts/0/name").asString()).isEqualTo("screenshot-1.png");
        assertThat(server.api
                        .events(run.path("id").asString(), "tool=browser")
                        .getLast()
                        .path("artifacts"))
                .containsExactly(run.at("/agents/0/artifacts/0"));
        assertThat(server.api.events(run.path("id").asString(), "tool=browser").toString())
                .contains(form, run.at("/agents/0/artifacts/0/sha256").asString());
    }

    @Test
    void shouldReachOnlyAllowedHostsFromAContainer(SharedServer server) {
        TestTools.dockerHost();
        String page = server.site.serve("/stock", "text/plain", "17 teapots".getBytes(UTF_8));
        script(server, "http", List.of("{\"url\": \"" + page + "\"}", "{\"url\": \"https://other.example.test/\"}"));

        assertThat(server.api.answer("{task: Count the stock, profile: docker, agents: [{name: a, tools: [http]}]}"))
                .contains("17 teapots", "does not allow other.example.test");
    }

    @ParameterizedTest
    @ValueSource(strings = {"claude-sonnet-5-6", "gpt-5.5"})
    void shouldStopAtOnceWhenTheBudgetIsSpent(String model, SharedServer server) {
        server.provider.script(_ -> Reply.text("unpaid"));

        JsonNode run = server.api.run(
                "{task: Say hello, max_cost_usd: 0.0001, agents: [{name: a, environment: local, model: %s}]}"
                        .formatted(model));

        assertThat(run.at("/agents/0/failure/kind").asString()).isEqualTo("budget");
        assertThat(server.api.events(run.path("id").asString(), "type=model.requested"))
                .hasSize(1);
        assertThat(server.provider.requests()).isEmpty();
    }

    /** The model makes these calls in turn, and answers with all their results. */
    private static void script(SharedServer server, String tool, List<String> calls) {
        server.provider.script(request -> {
            List<String> results = request.toolResults();
            return results.size() < calls.size()
                    ? Reply.toolCall(tool, calls.get(results.size()))
                    : Reply.text("Results: " + results);
        });
    }

    private static Reply computeThenAnswer(ModelRequest request) {
        if (request.model().equals("claude-adviser")) {
            return Reply.text("42");
        }
        if (!request.toolResults().isEmpty()) {
            return Reply.text(
                    request.toolResults().getFirst().contains("product=42")
                            ? "42"
                            : request.toolResults().getFirst());
        }
        return switch (request.model()) {
            case "claude-sonnet-5-6" -> Reply.toolCall("Bash", "{\"command\": \"" + COMMAND + "\"}");
            case "gpt-6.3-astra" ->
                Reply.toolCall("exec", "text((await tools.exec_command({cmd: '" + COMMAND + "'})).output);");
            default -> Reply.toolCall("shell", "{\"command\": \"" + COMMAND + "\"}");
        };
    }
}
