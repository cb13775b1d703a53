package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The examples of the built-in agent as they are shipped, on a machine with no container engine and no agent CLI. */
class BuiltinExamplesTest {
    @AutoClose
    private static ScriptedProvider provider;

    @AutoClose
    private static Site site;

    @AutoClose
    private static Installation user;

    @BeforeAll
    static void start() throws IOException {
        provider = ScriptedProvider.start(_ -> Reply.text("unscripted"));
        site = new Site();
        user = new Installation("""
                providers:
                  anthropic: {api: anthropic, base_url: "%1$s", api_key: made-up-model-key}
                  ollama: {api: openai, base_url: "%1$s/v1"}
                models:
                  "qwen3*": {provider: ollama, usd_per_mtok: {input: 0, output: 0}}
                web_search: {base_url: "%2$s", api_key: made-up-search-key}
                gateway:
                  hosts: {%3$s: 127.0.0.1}
                profiles:
                  default: {network: {may_allow: ['*'], allow_private: [127.0.0.1/32]}}
                """.formatted(
                provider.url(), site.url("").replace(SharedServer.SITE_HOST, "127.0.0.1"), SharedServer.SITE_HOST));
        user.conclave("start").succeeded();
    }

    @Test
    void shouldPutTheCouncilsAnswersToAChairman() {
        provider.script(request -> Reply.text(
                request.mentions("candidate-1")
                        ? "```json\n{\"final_answer\": \"Not this year: fix the `tests` first\", \"confidence\": 75}\n```"
                        : "{\"answer\": \"Keep the monolith\", \"reasoning\": \"Six engineers\", \"confidence\": 70}"));

        JsonNode run = run("council.yaml");

        assertThat(run.at("/result/strategy").asString()).isEqualTo("chairman");
        assertThat(run.at("/result/final_answer").asString()).isEqualTo("Not this year: fix the `tests` first");
        assertThat(Api.texts(run.path("agents"), "/confidence")).containsExactly("70", "70", "70");
        assertThat(provider.requests())
                .hasSize(4)
                .noneMatch(request -> request.body().has("tools"));
        assertThat(provider.requests().getFirst().mentions("deploys_per_week")).isTrue();
        assertThat(run.path("cost_usd").decimalValue()).isPositive();
    }

    @Test
    void shouldSearchReadAndSummarise() throws IOException {
        String page = site.serve("/duckdb", "text/html", "<title>DuckDB</title><p>It stores columns.".getBytes(UTF_8));
        site.serve(
                "/search",
                "application/json",
                "{\"organic\": [{\"title\": \"DuckDB\", \"link\": \"%s\"}]}"
                        .formatted(page)
                        .getBytes(UTF_8));
        provider.script(request -> {
            List<String> results = request.toolResults();
            if (!request.body().has("tools")) {
                return Reply.text("{\"summary\": \"Both favour DuckDB\", \"recommendation\": \"Try it\"}");
            }
            if (results.isEmpty()) {
                return Reply.toolCall("web_search", "{\"query\": \"duckdb sqlite\"}");
            }
            return results.size() == 1 && results.getFirst().contains(page)
                    ? Reply.toolCall("web_fetch", "{\"url\": \"" + page + "\"}")
                    : Reply.text(results.getLast());
        });

        JsonNode run = run("research.yaml");

        assertThat(Api.texts(run.path("agents"), "/answer"))
                .hasSize(2)
                .allMatch(answer -> answer.contains("It stores columns."));
        assertThat(run.at("/result/summary").asString()).contains("Both favour DuckDB");
        assertThat(Api.texts(user.api().events(run.path("id").asString(), "tool=web_fetch"), "/witness"))
                .contains("observed", "reported");
    }

    @Test
    void shouldPassResultsDownThePipeline() {
        provider.script(BuiltinExamplesTest::designBuildOrReview);

        JsonNode run = run("pipeline.yaml");

        assertThat(Api.texts(run.path("agents"), "/environment")).containsExactly("local", "sandbox", "sandbox");
        assertThat(run.at("/agents/1/artifacts/0/name").asString()).isEqualTo("total.sh");
        assertThat(run.at("/agents/2/output").toString()).isEqualTo("{\"approved\":true,\"findings\":[]}");
        assertThat(run.at("/result/winner").asString()).isEqualTo("reviewer");
    }

    @Test
    void shouldVoteOnALocalModelThatIsBusyAtFirst() {
        var calls = new AtomicInteger();
        provider.script(_ -> switch (calls.incrementAndGet()) {
            case 1 -> Reply.error(429, "rate_limit_error", "Busy").withHeader("retry-after", "0");
            case 2 -> Reply.error(529, "overloaded_error", "Overloaded");
            case 3 -> Reply.text("It is 36.");
            default -> Reply.text("The answer is 18.");
        });

        JsonNode run = run("local-model.yaml");

        assertThat(run.at("/result/final_answer").asString()).isEqualTo("The answer is 18.");
        assertThat(run.at("/result/consensus_level").asString()).isEqualTo("moderate");
        assertThat(provider.requests()).hasSize(5).allSatisfy(request -> {
            assertThat(request.path()).isEqualTo("/v1/chat/completions");
            assertThat(request.body().path("max_tokens").asInt()).isEqualTo(4096);
            assertThat(request.body().path("temperature").asDouble()).isEqualTo(0.7);
        });
    }

    private static Reply designBuildOrReview(ModelRequest request) {
        if (request.mentions("before you judge it")) {
            boolean informed = request.mentions("Use awk") && request.mentions("It printed 15");
            return Reply.text(
                    request.mentions("does not satisfy output_schema")
                            ? "{\"approved\": " + informed + ", \"findings\": []}"
                            : "{\"approved\": \"yes\"}");
        }
        if (!request.mentions("Use awk")) {
            return Reply.text("Use awk");
        }
        List<String> results = request.toolResults();
        return switch (results.size()) {
            case 0 -> Reply.toolCall("fs", """
                    {"action": "write", "path": "total.sh", "content": "awk -F, '{ n += $3 } END { print n }' $1"}""");
            case 1 ->
                Reply.toolCall(
                        "shell", "{\"command\": \"echo sum=$(sh total.sh orders.csv); cp total.sh $CONCLAVE_OUT\"}");
            default -> Reply.text(results.getLast().contains("sum=15") ? "It printed 15" : results.getLast());
        };
    }

    private static JsonNode run(String example) {
        JsonNode run = user.conclave("run", Installation.example(example), "--json")
                .succeeded()
                .json();
        assertThat(Api.texts(run.path("agents"), "/status")).as("%s", run).containsOnly("succeeded");
        return run;
    }
}
