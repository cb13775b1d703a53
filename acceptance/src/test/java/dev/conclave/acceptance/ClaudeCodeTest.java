package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** The real Claude Code in real sandboxes, against a scripted provider. */
@ExtendWith(SharedServer.Resolver.class)
class ClaudeCodeTest {
    /** Counts the orders, and copies out all that the sandbox knows, for the test to search for the key. */
    private static final String COMMAND = """
            { env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -rah '' "$HOME" "$TMPDIR" /workspace; \
            curl -s "$CONCLAVE_GATEWAY/policy"; } 2>/dev/null > /tmp/everything; mv /tmp/everything "$CONCLAVE_OUT/"; \
            awk -F, '{ n[$2] += $3 } END { print "teapot=" n["teapot"] }' orders.csv""";

    @Test
    void shouldRunTheExampleAsThreeContainersAndKeepTheKeyInTheGateway(SharedServer server) throws Exception {
        TestTools.dockerHost();
        server.provider.script(ClaudeCodeTest::countThenAnswer);

        JsonNode run = server.user
                .conclave("run", Installation.example("claude-code.yaml"), "--json")
                .succeeded()
                .json();

        String id = run.path("id").asString();
        assertThat(run.at("/result/final_answer").asString()).isEqualTo("teapot");
        assertThat(Api.texts(run.path("agents"), "/name")).containsExactly("analyst-1", "analyst-2", "analyst-3");
        assertThat(Api.texts(run.path("agents"), "/status")).containsOnly("succeeded");
        assertThat(Api.texts(run.path("agents"), "/backend")).containsOnly("docker");
        // Six calls, each of 100 tokens in at $1 and 20 out at $10 a million.
        assertThat(run.path("cost_usd").decimalValue()).isEqualByComparingTo("0.0018");
        List<JsonNode> shellRows = server.api.events(id, "tool=shell");
        assertThat(Api.texts(shellRows, "/message/kind"))
                .filteredOn("tool_call"::equals)
                .hasSize(3);
        assertThat(Api.texts(shellRows, "/output_summary"))
                .filteredOn(text -> text.contains("teapot=17"))
                .hasSize(3);

        assertThat(server.provider.requests())
                .hasSize(6)
                .allSatisfy(request ->
                        assertThat(request.headers()).containsEntry("x-api-key", SharedServer.ANTHROPIC_KEY));
        for (String sha256 : Api.texts(run.path("agents"), "/artifacts/0/sha256")) {
            assertThat(server.api.text("/artifacts/" + sha256))
                    .contains("ANTHROPIC_API_KEY=")
                    .doesNotContain(SharedServer.ANTHROPIC_KEY);
        }
        assertThat(server.api.events(id, "").toString() + server.api.text("/config"))
                .doesNotContain(SharedServer.ANTHROPIC_KEY);
        assertThat(filesWith("teapot=17", server)).contains("/home/kafka/");
        assertThat(server.user.allRows()).contains("teapot=17").doesNotContain(SharedServer.ANTHROPIC_KEY);
        assertThat(filesWith(SharedServer.ANTHROPIC_KEY, server)).isEmpty();
    }

    @Test
    void shouldRunInBubblewrapFromTheHostsPath(SharedServer server) throws IOException {
        server.provider.script(ClaudeCodeTest::countThenAnswer);

        String example = Files.readString(Path.of(Installation.example("claude-code.yaml")));

        assertThat(server.api.answer(example.replace("replicas: 3", "replicas: 1") + "profile: bubblewrap\n"))
                .isEqualTo("teapot");
    }

    @Test
    void shouldFailWithTheProvidersWordsButNotTheKeyThatItEchoes(SharedServer server) throws IOException {
        server.provider.script(request -> Reply.error(
                        402,
                        "billing_error",
                        "No credit for " + request.headers().get("x-api-key"))
                .withHeader("x-should-retry", "false"));

        JsonNode run =
                server.api.run("{task: Say hello, profile: bubblewrap, agents: [{name: a, driver: claude-code}]}");

        assertThat(run.at("/agents/0/failure/kind").asString()).isEqualTo("model_error");
        assertThat(run.at("/agents/0/failure/message").asString()).contains("No credit for");
        assertThat(filesWith(SharedServer.ANTHROPIC_KEY, server)).isEmpty();
    }

    private static Reply countThenAnswer(ModelRequest request) {
        if (request.toolResults().isEmpty()) {
            return Reply.toolCall("Bash", Json.MAPPER.writeValueAsString(Map.of("command", COMMAND)));
        }
        return Reply.text(request.toolResults().getFirst().contains("teapot=17") ? "teapot" : "The command failed");
    }

    /** Searches the topics' logs, the blobs, the server's log and all that commands printed. */
    private static String filesWith(String text, SharedServer server) {
        return Command.tool(
                        server.user.folder(),
                        "grep",
                        "-rlFsD",
                        "skip",
                        "--",
                        text,
                        server.user.folder().toString())
                .out();
    }
}
