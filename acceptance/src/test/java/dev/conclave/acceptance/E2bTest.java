package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestCertificate;
import dev.conclave.testing.e2b.E2bStandIn;
import dev.conclave.testing.e2b.HostedSandbox;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A whole run in a sandbox of E2B's stand-in, which has no socket of the node's and reaches it over TLS alone. */
class E2bTest {
    private static final String HOST = "node.example.test";
    private static final String MODEL_KEY = "made-up-anthropic-key-5c1d";
    private static final String COMMAND = "cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline > seen; touch ready;"
            + " until [ -e go ]; do sleep 0.05; done; echo product=$((6 * 7))";

    @Test
    void shouldRunAnAgentThroughTheListenersChargeItsMinutesAndKeepTheKeyOutOfSight(@TempDir Path keys)
            throws Exception {
        try (var e2b = new E2bStandIn();
                var provider =
                        ScriptedProvider.start(request -> request.toolResults().isEmpty()
                                ? Reply.toolCall("shell", "{\"command\": \"" + COMMAND + "\"}")
                                : Reply.text(request.toolResults().getFirst()));
                var user =
                        new Installation(TestCertificate.selfSigned(keys, HOST).section(HOST)
                                + """
                        e2b: {api_url: "%1$s", sandbox_url: "%1$s"}
                        providers:
                          anthropic: {api: anthropic, base_url: "%2$s", api_key: "${MODEL_KEY}"}
                        models:
                          "claude-*": {provider: anthropic, usd_per_mtok: {input: 1, output: 10}}
                        """.formatted(e2b.url(), provider.url()))) {
            user.with("MODEL_KEY", MODEL_KEY).with("E2B_TEAM_KEY", E2bStandIn.KEY);
            user.conclave("start").succeeded();
            Api api = user.api();
            assertThat(isConfigured(api)).isFalse();
            assertThat(e2b.calls()).isEmpty();

            String settings = "{\"api_key_env\": \"E2B_TEAM_KEY\", \"cost_per_minute\": 6, \"is_active\": true}";
            assertThat(api.send("PUT", "/settings/compute-backends/e2b", settings)
                            .statusCode())
                    .isEqualTo(200);
            Waiting.patiently().until(() -> isConfigured(api));
            String id = api.submit("""
                    task: What is 6 x 7?
                    sandbox: {backend: e2b}
                    agents: [{name: far, model: claude-sonnet-5-6, tools: [shell]}]""");
            Waiting.patiently()
                    .until(() ->
                            e2b.sandboxes().stream().anyMatch(made -> Files.exists(made.file("/workspace/ready"))));
            HostedSandbox sandbox = e2b.sandboxes().getFirst();
            assertThat(sandbox.file("/workspace/seen")).content(ISO_8859_1).contains("CONCLAVE_SANDBOX_TOKEN");
            assertThat(filesWithAKey(sandbox.file("/"))).isEmpty();
            api.send("POST", "/runs/" + id + "/pause", "");
            Waiting.patiently().until(sandbox::isPaused);
            api.send("POST", "/runs/" + id + "/resume", "");
            Waiting.patiently().until(() -> !sandbox.isPaused());
            assertThat(user.conclave("exec", id, "far", "--", "ls").succeeded().out())
                    .isEqualTo("ready\nseen\n");
            Files.createFile(sandbox.file("/workspace/go"));
            JsonNode run = api.await(id);

            assertThat(run.at("/result/final_answer").asString(""))
                    .as("%s", run)
                    .contains("product=42");
            assertThat(run.at("/agents/0/backend").asString()).isEqualTo("e2b");
            assertThat(run.at("/agents/0/sandbox_id").asString()).isEqualTo(sandbox.id());
            assertThat(provider.requests()).hasSize(2);
            assertChargedByTheMinute(api, run);
            Waiting.patiently().until(() -> e2b.sandboxes().isEmpty());
            assertThat(user.conclave("shell", "--backend", "e2b", "--", "tty")
                            .succeeded()
                            .out())
                    .startsWith("/dev/pts/");
            assertThat(e2b.keyReachedASandbox()).isFalse();
            assertThat(List.of(
                            sandbox.request().toString(),
                            api.text("/audit/export?format=ndjson"),
                            api.text("/status"),
                            api.text("/config"),
                            api.text("/settings/compute-backends"),
                            user.allRows(),
                            Files.readString(user.home().resolve("server.log"))))
                    .allSatisfy(text -> assertThat(text).isNotBlank().doesNotContain(E2bStandIn.KEY));
        }
    }

    /** Six dollars a minute are a ten-thousandth for each millisecond. */
    private static void assertChargedByTheMinute(Api api, JsonNode run) {
        String id = run.path("id").asString();
        JsonNode charge = api.events(id, "type=sandbox.charged").getLast().path("sandbox");
        BigDecimal forTime = charge.path("total_cost_usd").decimalValue();
        BigDecimal forModels = api.events(id, "type=model.completed").stream()
                .map(row -> row.at("/model/cost_usd").decimalValue())
                .reduce(BigDecimal.ZERO, BigDecimal::add);

        assertThat(forTime)
                .isPositive()
                .isEqualByComparingTo(BigDecimal.valueOf(charge.path("total_ms").asLong(), 4));
        assertThat(forModels).isPositive();
        assertThat(run.path("cost_usd").decimalValue()).isEqualByComparingTo(forTime.add(forModels));
    }

    private static boolean isConfigured(Api api) {
        return api.get("/settings/compute-backends/e2b").required("configured").asBoolean();
    }

    private static List<Path> filesWithAKey(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(Files::isRegularFile).filter(E2bTest::hasAKey).toList();
        }
    }

    private static boolean hasAKey(Path file) {
        try {
            String content = Files.readString(file, ISO_8859_1);
            return content.contains(E2bStandIn.KEY)
                    || content.contains(MODEL_KEY)
                    || content.contains("-----BEGIN PRIVATE KEY-----\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
