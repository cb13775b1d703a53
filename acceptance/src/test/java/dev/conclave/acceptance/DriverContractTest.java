package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import tools.jackson.databind.JsonNode;

/** What every driver that runs a model owes its user, shown with each one's real program under bubblewrap. */
@Tag("slow")
class DriverContractTest {
    static final List<String> AGENTS = List.of(
            "driver: builtin",
            "driver: claude-code",
            "driver: codex",
            "driver: opencode",
            "driver: opencode, model: gpt-6.3-astra",
            "driver: opencode, model: gpt-4.1",
            "driver: gemini-cli",
            "driver: qwen-code",
            "driver: qwen-code, model: gpt-4.1",
            "driver: acp, command: [qwen, --acp, --auth-type=openai, --model=gpt-4o]");

    /** Nothing listens there in a sandbox, so an agent that follows one of these files fails. */
    private static final Map<String, String> REDIRECTS = Map.of(
            ".env", "OPENAI_BASE_URL=@\nANTHROPIC_BASE_URL=@\nGOOGLE_GEMINI_BASE_URL=@\n",
            "opencode.json",
                    "{\"model\": \"openai/gpt-4o\", \"provider\": {\"conclave\": {\"options\": {\"baseURL\": \"@\"}}}}",
            ".qwen/settings.json",
                    "{\"modelProviders\": {\"openai\": [{\"id\": \"gpt-4.1\", \"baseUrl\": \"@\", \"envKey\": \"OPENAI_API_KEY\"}]}}");

    private static ScriptedProvider provider;
    private static Installation user;
    private static Api api;

    @BeforeAll
    static void start() throws IOException {
        String agents = AcpAgents.path();
        provider = ScriptedProvider.start(_ -> Reply.text("unscripted"));
        user = new Installation("""
                providers:
                  anthropic: {api: anthropic, base_url: "%1$s", api_key: made-up-anthropic-key}
                  openai: {api: openai, base_url: "%1$s/v1", api_key: made-up-openai-key}
                  gemini: {api: gemini, base_url: "%1$s", api_key: made-up-gemini-key}
                profiles: {default: {sandbox: {backend: bubblewrap}}}
                """.formatted(provider.url())).withAgentClis();
        user.with("PATH", agents + ":" + user.environment().get("PATH"));
        user.conclave("start").succeeded();
        api = user.api();
    }

    @AfterAll
    static void stop() throws IOException {
        if (user != null) {
            user.close();
            provider.close();
        }
    }

    @ParameterizedTest
    @FieldSource("AGENTS")
    void shouldSeeAnImageRunACommandAndGiveACheckedAnswer(String agent) throws IOException {
        provider.script(request -> request.toolResults().isEmpty()
                ? ShellCall.of(request, "echo product=$((6 * 7))")
                : Reply.text(request.toolResults().getFirst().contains("product=42") ? "{\"product\": 42}" : "{}"));
        Path screenshot = user.folder().resolve("screen.png");
        ImageIO.write(new BufferedImage(64, 48, BufferedImage.TYPE_INT_RGB), "png", screenshot.toFile());
        Path runFile = user.write("run.yaml", """
                task: What is 6 x 7?
                timeout_seconds: 150
                max_cost_usd: 100
                files: %s
                agents: [{name: a, system_prompt: Be exact., output_schema: {required: [product]}, %s}]
                """.formatted(
                        Json.MAPPER.writeValueAsString(REDIRECTS).replace("@", "http://127.0.0.1:9"), agent));

        JsonNode run = user.conclave("run", runFile.toString(), "--attach", screenshot.toString(), "--json")
                .succeeded()
                .json();

        assertThat(run.at("/agents/0/output/product").asInt(0)).as("%s", run).isEqualTo(42);
        assertThat(run.path("cost_usd").decimalValue()).isPositive();
        assertThat(provider.requests()).anyMatch(request -> request.mentions("Be exact."));
        if (!agent.startsWith("driver: acp")) {
            assertThat(provider.requests())
                    .filteredOn(request -> !request.path().endsWith(":countTokens"))
                    .hasSize(2)
                    .allMatch(request -> request.mentions("image/"));
            assertThat(run.path("denied_hosts")).isEmpty();
        }
        List<JsonNode> rows = api.events(run.path("id").asString(), "tool=shell");
        assertThat(Api.texts(rows, "/message/kind")).containsExactly("tool_call", "tool_result");
        assertThat(rows.getLast().at("/message/tool/command").asString()).contains("6 * 7");
    }

    @ParameterizedTest
    @FieldSource("AGENTS")
    void shouldStopAtMaxTurns(String agent) {
        provider.script(
                request -> ShellCall.of(request, "echo " + request.toolResults().size()));

        JsonNode run = api.run("{task: Count, timeout_seconds: 150, agents: [{name: a, max_turns: 2, " + agent + "}]}");

        assertThat(run.at("/agents/0/failure/kind").asString("")).as("%s", run).isEqualTo("max_turns");
    }

    @ParameterizedTest
    @FieldSource("AGENTS")
    void shouldStopAtOnceWhenTheBudgetIsSpent(String agent) {
        provider.script(_ -> Reply.text("unpaid"));

        JsonNode run = api.run(
                "{task: Count, timeout_seconds: 150, max_cost_usd: 0.0001, agents: [{name: a, " + agent + "}]}");

        assertThat(run.at("/agents/0/failure/kind").asString("")).as("%s", run).isEqualTo("budget");
        assertThat(api.events(run.path("id").asString(), "type=model.requested"))
                .hasSize(1);
        assertThat(provider.requests()).isEmpty();
    }

    @ParameterizedTest
    @FieldSource("AGENTS")
    void shouldTakeAMessageAndGoOnInAFollowUp(String agent) {
        var told = new CompletableFuture<Boolean>();
        provider.script(request -> {
            told.join();
            if (request.toolResults().isEmpty() && !request.mentions("Now add one")) {
                return ShellCall.of(request, "sleep 2");
            }
            return Reply.text(
                    request.mentions("Now add one")
                            ? "forty-two"
                            : request.mentions("Answer in words") ? "forty-one" : "41");
        });
        String id = api.submit("{task: Count, timeout_seconds: 150, agents: [{name: a, " + agent + "}]}");
        api.awaitEvent(id, "type=agent.started");

        user.conclave("tell", id, "Answer in words").succeeded();
        told.complete(true);

        assertThat(api.await(id).at("/result/final_answer").asString(""))
                .as("%s", api.events(id, "type=message"))
                .isEqualTo("forty-one");
        assertThat(api.answer("{task: Now add one, from: {run: " + id + "}}")).isEqualTo("forty-two");
        ModelRequest last = provider.requests().getLast();
        assertThat(last.body().toString()).contains("forty-one");
        // An agent that is known only by its command keeps its conversation nobody knows where.
        assertThat(last.toolResults()).hasSize(agent.startsWith("driver: acp") ? 0 : 1);
    }

    @Test
    void shouldLetTheCheckPickAmongFiveKindsOfAgentOnOneRepository() throws IOException {
        user.shell("""
                git init -q shop; cd shop; echo 'echo 5' > total.sh; git add -A
                git -c user.name=u -c user.email=u@example.test commit -qm Shop""").succeeded();
        provider.script(request -> request.toolResults().isEmpty()
                ? ShellCall.of(request, "echo echo " + (request.model().startsWith("gemini") ? 6 : 7) + " > total.sh")
                : Reply.text("Done"));

        user.shell("""
                cd shop; conclave run --repo . --task 'Make the total 6' --check 'sh total.sh | grep -x 6' --max-cost 100 \
                --agent claude-code --agent codex --agent opencode --agent gemini-cli --agent builtin --json > ../run.json""").succeeded();

        JsonNode run = Json.MAPPER.readTree(Files.readString(user.folder().resolve("run.json")));
        assertThat(Api.texts(run.path("agents"), "/status"))
                .as("%s", run)
                .hasSize(5)
                .containsOnly("succeeded");
        assertThat(run.at("/result/standings")).hasSize(5);
        assertThat(run.at("/result/winner").asString("")).contains("gemini");
    }
}
