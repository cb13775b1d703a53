package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** llama.cpp's own server with a model of 135 million parameters. Its answers are poor, so only the mechanics count. */
@Tag("slow")
class RealModelTest {
    @AutoClose
    private static LoopbackServer llama;

    @AutoClose
    private static Installation user;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        List<String> line = List.of(
                TestTools.modelTool("llama/bin/llama-server").toString(),
                "--model",
                TestTools.modelTool("chat.gguf").toString(),
                "--ctx-size",
                "6144",
                "--parallel",
                "3",
                "--threads",
                "1",
                "--seed",
                "1",
                "--metrics");
        llama = new LoopbackServer(line, Map.of(), folder, "/health");
        user = new Installation("""
                providers:
                  llama: {api: [openai, anthropic], base_url: "%s/v1"}
                models:
                  "smol-*": {provider: llama, usd_per_mtok: {input: 1, output: 10, cache_read: 0}}
                  smol-responses: {endpoint: responses}
                  smol-messages: {endpoint: messages}
                """.formatted(llama.url()));
        user.conclave("start").succeeded();
    }

    @ParameterizedTest
    @CsvSource({"smol-chat, /v1/chat/completions", "smol-responses, /v1/responses", "smol-messages, /v1/messages"})
    void shouldMeterACouncilAsTheServerItselfCounts(String model, String route) throws IOException {
        long readBefore = counted("prompt_tokens_total");
        long writtenBefore = counted("tokens_predicted_total");

        JsonNode run = user.api().run("""
                task: What is the capital of France? Answer in one word.
                max_cost_usd: 1
                agents: [{name: member, replicas: 3, environment: local, model: %s, max_tokens: 200, temperature: 0}]
                """.formatted(model));

        long read = counted("prompt_tokens_total") - readBefore;
        long written = counted("tokens_predicted_total") - writtenBefore;
        assertThat(Api.texts(run.path("agents"), "/status")).as("%s", run).containsOnly("succeeded");
        assertThat(run.at("/result/final_answer").asString()).isNotBlank();
        List<JsonNode> calls = callsOf(run);
        assertThat(calls).hasSizeGreaterThanOrEqualTo(3);
        assertThat(Api.texts(calls, "/route")).containsOnly(route);
        assertThat(Api.texts(calls, "/estimated")).containsOnly("false");
        assertThat(sum(calls, "/tokens/input")).isPositive().isEqualTo(read);
        assertThat(sum(calls, "/tokens/output")).isPositive().isEqualTo(written);
        assertThat(run.path("cost_usd").decimalValue())
                .isEqualByComparingTo(BigDecimal.valueOf(read + 10 * written, 6));
    }

    @ParameterizedTest
    @ValueSource(strings = {"smol-chat", "smol-responses", "smol-messages"})
    void shouldFailInTheServersWordsAndAtNoCostWhenTheTaskOverflowsItsContext(String model) throws IOException {
        JsonNode run = user.api().run("""
                task: %s
                max_cost_usd: 1
                agents: [{environment: local, model: %s}]
                """.formatted("word ".repeat(3000), model));

        assertThat(run.at("/agents/0/failure/message").asString())
                .as("%s", run)
                .contains("exceeds the available context size");
        assertThat(Api.texts(callsOf(run), "/status")).containsOnly("400");
        assertThat(run.path("cost_usd").decimalValue()).isZero();
    }

    private static List<JsonNode> callsOf(JsonNode run) throws IOException {
        String id = run.path("id").asString();
        user.api().awaitEvent(id, "type=run.finished");
        return user.api().events(id, "type=model.completed").stream()
                .map(row -> row.path("model"))
                .toList();
    }

    private static long sum(List<JsonNode> calls, String pointer) {
        return calls.stream().mapToLong(call -> call.at(pointer).asLong()).sum();
    }

    private static long counted(String metric) throws IOException {
        return llama.get("/metrics")
                .lines()
                .filter(line -> line.startsWith("llamacpp:" + metric + " "))
                .mapToLong(line -> Long.parseLong(line.substring(line.indexOf(' ') + 1)))
                .sum();
    }
}
