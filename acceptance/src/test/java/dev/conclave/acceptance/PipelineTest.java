package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.standardwebhooks.Webhook;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.forge.HostedRepository;
import dev.conclave.testing.forge.TestForge;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What a pipeline uses: webhooks, traces, the GitHub Action, and clients in Python and TypeScript. */
class PipelineTest {
    private static final String SECRET = "whsec_bWFkZS11cC1zZWNyZXQtb2YtMzItYnl0ZXMtLS0tLS0=";
    private static final String ASKING =
            "{task: Count the confidential apples, notify: [ci], agents: [{name: a, model: claude-test}]";

    private static Receiver hook;
    private static Receiver collector;
    private static ScriptedProvider provider;
    private static Site site;
    private static TestForge forge;
    private static Installation user;

    @BeforeAll
    static void install(@TempDir Path folder) throws IOException {
        hook = new Receiver();
        collector = new Receiver();
        site = new Site();
        provider = ScriptedProvider.start(request -> request.toolResults().isEmpty()
                ? Reply.toolCall("shell", "{\"command\": \"echo confidential\"}")
                : Reply.text("42"));
        forge = TestForge.start(folder);
        user = new Installation(forge.configuration() + """
                providers: {anthropic: {api: anthropic, base_url: "%s", api_key: made-up-key}}
                models: {claude-test: {provider: anthropic, usd_per_mtok: {input: 1, output: 10}}}
                webhooks: {ci: {url: "%s/hook", secret: "${HOOK_SECRET}"}}
                tracing: {otlp_endpoint: "%s", headers: {X-Api-Key: made-up}}
                gateway: {hosts: {site.example.test: 127.0.0.1}}
                budgets: {small: {max_cost_usd: 0.0003, period: month, profiles: [small]}}
                profiles:
                  default: {notify: [ci], git: {repositories: ['acme/*']}, network: {may_allow: ['*'], allow_private: [127.0.0.1/32]}}
                  small: {notify: [ci]}
                """.formatted(provider.url(), hook.url(), collector.url()))
                .with("HOOK_SECRET", SECRET);
        user.conclave("start").succeeded();
    }

    @AfterAll
    static void uninstall() throws IOException {
        try (var _ = hook;
                var _ = collector;
                var _ = provider;
                var _ = site;
                var _ = forge) {
            user.close();
        }
    }

    @Test
    void shouldKeepAWebhookAndATraceThroughAnOutageAndARestart() throws IOException {
        hook.status = 503;
        collector.status = 503;
        String id = user.api().run(ASKING + "}").path("id").asString();
        Waiting.patiently()
                .until(() -> hook.answered(503).size() > 1
                        && !collector.answered(503).isEmpty());
        user.conclave("stop").succeeded();
        hook.status = 200;
        collector.status = 200;

        user.conclave("start").succeeded();

        assertThat(awaitMessage("run.finished", id).path("status").asString()).isEqualTo("succeeded");
        assertThat(hook.answered(200).stream().map(PipelineTest::idOf))
                .contains(idOf(hook.answered(503).getLast()));
        List<Span> spans = Waiting.patiently().until(() -> spansOf(id), found -> !found.isEmpty());
        Map<ByteString, String> names = spans.stream().collect(Collectors.toMap(Span::getSpanId, Span::getName));
        assertThat(spans)
                .extracting(span -> span.getName() + " < " + names.get(span.getParentSpanId()))
                .containsExactlyInAnyOrder(
                        "chat claude-test < invoke_agent a",
                        "execute_tool shell < invoke_agent a",
                        "chat claude-test < invoke_agent a",
                        "invoke_agent a < invoke_workflow conclave",
                        "invoke_workflow conclave < null");
        assertThat(spans.toString()).contains("gen_ai.usage.output_tokens").doesNotContain("confidential");
        assertThat(user.api().text("/config")).doesNotContain(SECRET, "/hook", "made-up");
    }

    @Test
    void shouldTellOfAnApprovalThatWaits() throws IOException {
        String id = user.api().submit("""
                {task: t, notify: [ci], network: {ask: true}, agents: [{driver: command, command: [curl, -s, "%s"]}]}""".formatted(site.url("/")));

        assertThat(awaitMessage("approval.requested", id).path("host").asString())
                .isEqualTo(SharedServer.SITE_HOST);
        user.conclave("cancel", id).succeeded();
    }

    @Test
    void shouldTellOfABatchsEndAndOfBudgetsThatRunLow() throws IOException {
        assertThat(user.api()
                        .send("PUT", "/settings/compute-backends/bubblewrap", "{\"cost_per_minute\": 0.006}")
                        .statusCode())
                .isEqualTo(200);
        try {
            String id = user.api()
                    .run(
                            "{task: t, profile: small, notify: [ci], max_cost_usd: 0.0003, agents: [{driver: command, command: [sleep, '600']}]}")
                    .path("id")
                    .asString();

            assertThat(awaitMessage("budget.low", id).path("max_cost_usd").asDouble())
                    .isEqualTo(0.0003);
            assertThat(awaitMessage("budget.low", "small").path("max_cost_usd").asDouble())
                    .isEqualTo(0.0003);
        } finally {
            user.api().send("PUT", "/settings/compute-backends/bubblewrap", "{\"cost_per_minute\": 0}");
        }
        String batch = user.conclave(
                        "batch",
                        "run",
                        "--json",
                        user.write("t.yaml", "{notify: [ci], agents: [{driver: command, command: [cat]}]}")
                                .toString(),
                        user.write("t.csv", "task\nOne").toString())
                .succeeded()
                .json()
                .path("id")
                .asString();

        assertThat(awaitMessage("batch.finished", batch).at("/tasks/succeeded").asInt())
                .isEqualTo(1);
    }

    @Test
    void shouldTurnAnIssueIntoADraftPullRequestAndRunNoneOfItsText(@TempDir Path runner) throws IOException {
        HostedRepository shop = forge.create("acme/shop", "main");
        shop.commit("main", Map.of("sum", "4\n"));
        String issue =
                "Make it 3\"; touch %1$s/ran #\n\n$(touch %1$s/ran) `touch %1$s/ran` @everyone\n::error::x\nagents: []"
                        .formatted(runner);
        var inputs = Map.of(
                "url",
                user.api().base().toString(),
                "token",
                user.api().token(),
                "task",
                issue,
                "repository",
                "acme/shop",
                "check",
                "grep -x 3 sum",
                "labels",
                "conclave, needs review",
                "allow",
                site.authority(),
                "setup",
                "curl -sS -o /dev/null " + site.url("/"),
                "agents",
                "[{\"driver\": \"command\", \"command\": [\"sh\", \"-c\", \"echo 3 > sum\"]}]");
        JsonNode action = Document.parse(Files.readString(TestTools.checkout().resolve("action.yml")), "action.yml", 16)
                .read(Value::json);
        var variables = new HashMap<>(Map.of(
                "PATH",
                System.getenv("PATH"),
                "HOME",
                runner.toString(),
                "RUNNER_TEMP",
                runner.toString(),
                "GITHUB_ACTION_PATH",
                TestTools.checkout().toString(),
                "GITHUB_RUN_ID",
                "7",
                "GITHUB_OUTPUT",
                runner + "/output",
                "GITHUB_STEP_SUMMARY",
                runner + "/summary",
                "PIP_NO_INDEX",
                "1",
                "PIP_FIND_LINKS",
                TestTools.pythonTool("wheels").toString()));
        action.at("/runs/steps/0/env").forEachEntry((name, expression) -> {
            String input = expression.asString().replaceAll("^\\$\\{\\{ inputs\\.| }}$", "");
            variables.put(
                    name,
                    inputs.getOrDefault(
                            input,
                            action.required("inputs")
                                    .required(input)
                                    .path("default")
                                    .asString("")));
        });
        String script = action.at("/runs/steps/0/run").asString();

        new Command(List.of("bash", "-eo", "pipefail", "-c", script), variables, runner)
                .await()
                .succeeded();

        assertThat(script).doesNotContain("${{");
        assertThat(runner.resolve("ran")).doesNotExist();
        assertThat(runner.resolve("output")).content(UTF_8).contains("/acme/shop/pull/1\n", "\nsucceeded\n");
        assertThat(shop.pullRequests()).singleElement().satisfies(pull -> {
            assertThat(pull.isDraft()).isTrue();
            assertThat(pull.labels()).containsExactly("conclave", "needs review");
            assertThat(pull.body())
                    .containsSubsequence(
                            "\n    $(touch",
                            "Standings:",
                            "Check:\n\n    grep -x 3 sum",
                            "Cost:",
                            "Hosts reached",
                            SharedServer.SITE_HOST);
            user.shell(pull.body().lines().toList().getLast()).succeeded();
        });
    }

    @Test
    void shouldPassThePythonClientsTestsWhenInstalledFromAGitUrl(@TempDir Path folder) throws IOException {
        String script = """
                mkdir -p copy/clients && cp -r "$CHECKOUT/clients/python" copy/clients
                git -C copy init -q && git -C copy add . && git -C copy -c user.name=test -c user.email=test@example.test commit -qm Client
                "$PYTHON" -m pip install -q --no-index --no-deps --no-build-isolation --target site "git+file://$PWD/copy#subdirectory=clients/python"
                test -f site/conclave/py.typed
                PYTHONPATH=site "$PYTHON" -m pytest -q copy/clients/python/tests""";

        Command.Outcome tests = client(
                folder,
                script,
                Map.of("PYTHON", TestTools.pythonTool("bin/python").toString()));

        assertThat(tests.out()).contains(" passed").doesNotContain("skipped");
    }

    @Test
    void shouldServeATypeScriptClientThatIsGeneratedFromTheOpenApiDocument(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("openapi.json"), OpenServer.openRoute(user.api(), "/openapi.json"));
        String script = """
                ln -s "$MODULES" node_modules && cp "$CHECKOUT/examples/typescript/ask.mts" .
                node_modules/.bin/openapi-typescript openapi.json --default-non-nullable=false --output conclave.d.mts >&2
                node_modules/.bin/tsc --strict --skipLibCheck --types node --module nodenext --target es2022 ask.mts
                node ask.mjs""";

        assertThat(client(
                                folder,
                                script,
                                Map.of("MODULES", TestTools.nodeModules().toString()))
                        .out())
                .isEqualTo("succeeded: 42\n");
    }

    private static Command.Outcome client(Path folder, String script, Map<String, String> more) throws IOException {
        var variables = new HashMap<>(more);
        variables.putAll(Map.of(
                "PATH",
                System.getenv("PATH"),
                "HOME",
                folder.toString(),
                "CHECKOUT",
                TestTools.checkout().toString(),
                "CONCLAVE_URL",
                user.api().base().toString(),
                "CONCLAVE_TOKEN",
                user.api().token()));
        return new Command(List.of("sh", "-ec", script), variables, folder)
                .await()
                .succeeded();
    }

    /** The data of the message on that subject. The official library checks the signature of each. */
    private static JsonNode awaitMessage(String type, String subject) {
        return Waiting.patiently()
                .until(
                        () -> {
                            for (Receiver.Post post : hook.answered(200)) {
                                String body = post.body().toStringUtf8();
                                new Webhook(SECRET).verify(body, post.headers());
                                if (Json.MAPPER
                                                .readTree(body)
                                                .path("type")
                                                .asString()
                                                .equals(type)
                                        && body.contains('"' + subject + '"')) {
                                    return Json.MAPPER.readTree(body).path("data");
                                }
                            }
                            return null;
                        },
                        Objects::nonNull);
    }

    private static String idOf(Receiver.Post post) {
        return post.headers().firstValue("webhook-id").orElseThrow();
    }

    private static List<Span> spansOf(String runId) throws IOException {
        var spans = new ArrayList<Span>();
        for (Receiver.Post post : collector.answered(200)) {
            assertThat(post.path()).isEqualTo("/v1/traces");
            assertThat(post.headers().firstValue("X-Api-Key")).contains("made-up");
            spans.addAll(ExportTraceServiceRequest.parseFrom(post.body())
                    .getResourceSpans(0)
                    .getScopeSpans(0)
                    .getSpansList());
        }
        return spans.stream().filter(span -> span.toString().contains(runId)).toList();
    }
}
