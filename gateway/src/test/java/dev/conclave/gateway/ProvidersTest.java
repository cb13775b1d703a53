package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.ModelCall;
import dev.conclave.schemas.TokenCounts;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The ways in which real providers differ. Azure's, Ollama's, vLLM's and llama.cpp's entries are the manual's own. */
@Tag("server")
class ProvidersTest {
    private static final String SECRET = "env-secret-0123456789";
    private static final String GEMINI = "/v1beta/models/gemini-3.1-pro-preview";
    private static final Pattern RECIPE = Pattern.compile("```yaml\nproviders:\n([^`]*)models:\n([^`]*)```");

    private static ScriptedProvider provider;
    private static TestGateway gateway;
    private Agent agent;

    @BeforeAll
    static void start() throws Exception {
        provider = ScriptedProvider.start(_ -> Reply.text("ok"));
        String configuration = """
                providers:
                  anthropic:
                    base_url: http://HOST
                    headers: {anthropic-beta: the-operators-own}
                    accept: {betas: [files-api-*], tools: [code_execution_*]}
                  openai: {base_url: "http://HOST/v1"}
                  openrouter: {base_url: "http://HOST/api/v1", api_key: router-key}
                  gemini: {base_url: "http://HOST", api_key: gemini-key}
                %s
                models:
                %s
                """.formatted(recipes(1), recipes(2));
        gateway = new TestGateway(
                configuration.replaceAll("https?://[^/\"\\s]+", provider.url()).replace("AZURE_KEY", "FROM_ENV"));
    }

    @AfterAll
    static void stop() throws Exception {
        gateway.close();
        provider.close();
    }

    @BeforeEach
    void grant() throws IOException {
        agent = agentWith("100");
        provider.script(_ -> Reply.text("ok").using(1000, 100, 0));
    }

    @ParameterizedTest
    @CsvSource({
        "my-deployment, /v1/responses, /openai/v1/responses, 0.003",
        "qwen3:8b, /v1/chat/completions, /v1/chat/completions, 0",
        "qwen3:8b, /v1/messages, /v1/messages, 0",
        "Qwen/Qwen3-32B, /v1/chat/completions, /v1/chat/completions, 0.00024",
        "gemini-3.1-pro-preview, /v1/models/gemini-3.1-pro-preview:countTokens, /v1/models/gemini-3.1-pro-preview:countTokens, 0",
        "local, /v1/messages, /v1/messages, 0",
        "local, /v1/responses, /v1/responses, 0",
        "anthropic/claude-sonnet-5.6, /v1/messages, /api/v1/messages, 0.003",
        "gemini-3.1-pro-preview, /v1/chat/completions, /v1beta/openai/chat/completions, 0.0032"
    })
    void shouldServeEachRecipeUnderABudget(String model, String route, String path, String usd) throws Exception {
        assertThat(agent.post(route, "{'model':'" + model + "'}").statusCode()).isEqualTo(200);

        assertThat(received().path()).isEqualTo(path);
        assertThat(completed().getCostUsd()).isEqualTo(usd);
    }

    @Test
    void shouldSendTheConfiguredHeadersAndNeverShowThem() throws Exception {
        provider.script(request -> Reply.error(401, "denied", "Not " + request.headers()));

        var response = agent.post("/v1/responses", "{'model':'my-deployment'}", "api-key", "the agent's");

        assertThat(received().headers()).containsEntry("api-key", SECRET).doesNotContainKey("authorization");
        assertThat(response.body() + completed()).contains("api-key=[redacted]").doesNotContain(SECRET);
    }

    @Test
    void shouldRefuseAnUnknownBetaByNameAndPassWhatTheOperatorAccepts() throws Exception {
        String body = "{'model':'claude-sonnet-5-6','tools':[{'type':'code_execution_20260521'}]}";

        var refused = agent.post("/v1/messages", body, "anthropic-beta", "effort-2025-11-24, mcp-client-2026-11-21");
        var accepted = agent.post("/v1/messages", body, "anthropic-beta", "files-api-2025-04-14");

        assertThat(refused.statusCode()).isEqualTo(403);
        assertThat(refused.body()).contains("'mcp-client-2026-11-21'", "providers.anthropic.accept.betas");
        assertThat(accepted.statusCode()).isEqualTo(200);
        assertThat(received().headers()).containsEntry("anthropic-beta", "files-api-2025-04-14, the-operators-own");
        assertThat(received().mentions("code_execution")).isTrue();
    }

    @Test
    void shouldRefuseAThreadUnderABudgetSoThatAnthropicsSdkGoesOnWithoutOne() throws Exception {
        var response = agent.post("/v1/messages", "{'model':'claude-sonnet-5-6','thread':{'type':'create'}}");

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).contains("\"details\":{\"error_code\":\"thread_unsupported_request\"}");
        assertThat(agent.await(EventTypes.MODEL_REQUESTED).getModel().getDenial())
                .isEqualTo("policy");
    }

    @Test
    void shouldCutNoReplyShortUnderAGenerousBudget() throws Exception {
        agent.post("/v1/responses", "{'model':'gpt-6.3-astra'}");

        assertThat(received().body().path("max_output_tokens").asLong()).isEqualTo(128_000);
    }

    @Test
    void shouldRenameItsOwnLimitForAnAzureDeploymentThatReasons() throws Exception {
        provider.script(request -> request.body().has("max_tokens")
                ? Reply.error(
                        400, "invalid_request_error", "Unsupported parameter. Use 'max_completion_tokens' instead.")
                : Reply.text("ok"));

        assertThat(agent.post("/v1/chat/completions", "{'model':'my-deployment'}")
                        .statusCode())
                .isEqualTo(200);

        assertThat(received().body().path("max_completion_tokens").asLong()).isEqualTo(128_000);
        assertThat(agent.events(EventTypes.MODEL_COMPLETED)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'stream':true      | 200 | 2
            'max_tokens':9000  | 400 | 1
            'user':'too long'  | 400 | 2
            """)
    void shouldDropOnlyItsOwnLimitWhereVllmsContextIsSmaller(String field, int status, int calls) throws Exception {
        provider.script(request -> request.body().has("max_tokens") || request.mentions("too long")
                ? Reply.error(
                        400,
                        "BadRequestError",
                        "'max_tokens' or 'max_completion_tokens' is too large. This model's maximum context length is 8192")
                : Reply.text("ok"));

        var response = agent.post("/v1/chat/completions", "{'model':'Qwen/Qwen3-32B'," + field + "}");

        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(provider.requests()).hasSize(calls);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            /v1/responses        | 'gpt-6-sol','stream':true             | service_tier  | priority      | 0.006  | false
            /v1/chat/completions | 'gpt-6-sol','stream':true             | service_tier  | flex          | 0.0015 | false
            /v1/chat/completions | 'gpt-6-sol','service_tier':'priority' | service_tier  | default       | 0.003  | false
            /v1/responses        | 'gpt-6-sol','service_tier':'priority' | unsaid        | nothing       | 0.006  | false
            /v1/responses        | 'gpt-6-sol'                           | service_tier  | scale         | 0.003  | true
            /v1/messages         | 'claude-sonnet-5-5','stream':true     | inference_geo | us            | 0.0033 | false
            /v1/messages         | 'claude-sonnet-5-5'                   | inference_geo | not_available | 0.003  | false
            /v1/messages         | 'claude-opus-5-6','speed':'fast'      | speed         | standard      | 0.006  | false
            """)
    void shouldChargeTheTierThatServedTheCall(
            String route, String request, String field, String served, String usd, boolean doubtful) throws Exception {
        provider.script(_ -> Reply.text("ok").using(1000, 100, 0).reporting(Map.of(field, served)));

        agent.post(route, "{'model':" + request + "}");

        assertThat(completed()).returns(usd, ModelCall::getCostUsd).returns(doubtful, ModelCall::getEstimated);
        assertThat(String.valueOf(completed().getReason()).contains("multipliers"))
                .isEqualTo(doubtful);
    }

    @Test
    void shouldHoldTheBudgetOnceItKnowsThatTheAccountDefaultsToADearerTier() throws Exception {
        provider.script(request -> Reply.text("ok")
                .using(1, request.body().path("max_output_tokens").asLong(), 0)
                .reporting(Map.of("service_tier", "priority")));
        Agent thrifty = agentWith("0.10");

        agent.post("/v1/responses", "{'model':'gpt-6.1-sol'}");
        thrifty.post("/v1/responses", "{'model':'gpt-6.1-sol'}");

        assertThat(new BigDecimal(
                        thrifty.await(EventTypes.MODEL_COMPLETED).getModel().getCostUsd()))
                .isBetween(new BigDecimal("0.099"), new BigDecimal("0.10"));
    }

    @ParameterizedTest
    @CsvSource({"vendor/unpriced, 0.0421", "anthropic/claude-sonnet-5.6, 0.0421", "gpt-6-luna, 0.00015"})
    void shouldTakeTheCostInAReplyFromOpenRouterAlone(String model, String usd) throws Exception {
        provider.script(_ -> Reply.text("ok").using(1000, 100, 0).reporting(Map.of("cost", 0.0421)));
        agent = gateway.agent(policy("private"));

        agent.post("/v1/chat/completions", "{'model':'" + model + "','stream':true}");

        assertThat(completed().getCostUsd()).isEqualTo(usd);
    }

    @ParameterizedTest
    @CsvSource({":generateContent?key=own", ":streamGenerateContent?key=own&alt=sse"})
    void shouldServeAndMeterGemini(String method) throws Exception {
        provider.script(_ -> Reply.text("the answer").using(1000, 100, 5000));

        var response = agent.post(
                GEMINI + method,
                "{'model':'dearer','contents':[],'tools':[{'functionDeclarations':[{}]},{'googleSearch':{}}]}",
                "x-goog-api-key",
                "own");

        assertThat(response.body()).contains("the answer");
        assertThat(received().headers()).containsEntry("x-goog-api-key", "gemini-key");
        assertThat(received().body().toString()).doesNotContain("dearer", "googleSearch");
        assertThat(completed())
                .returns("gemini-3.1-pro-preview", ModelCall::getName)
                .returns(new TokenCounts(1000L, 100L, 5000L, 0L), ModelCall::getTokens)
                .returns("0.0042", ModelCall::getCostUsd)
                .returns(false, ModelCall::getEstimated)
                .returns(null, ModelCall::getReason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {}                                                                    | 4999
            {'generationConfig':null}                                             | 4998
            {'generationConfig':{'maxOutputTokens':300}}                          | 300
            {'generation_config':{'max_output_tokens':60000,'candidate_count':2}} | 2497
            """)
    void shouldLowerGeminisLimitInEitherSpelling(String body, long limit) throws Exception {
        agentWith("0.06").post(GEMINI + ":generateContent", body);

        JsonNode sent = received().body();
        assertThat(sent.at("/generationConfig/maxOutputTokens").asLong()).isEqualTo(limit);
        assertThat(sent.toString()).doesNotContain("_");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            :generateContent      | {'generationConfig':{},'generation_config':{}}     | 400 | twice
            :generateContent      | {'generationConfig':[{'maxOutputTokens':9}]}       | 400 | an object
            :generateContent      | {'generationConfig':{'maxOutputTokens':'9'}}       | 400 | whole number
            :generateContent      | {'tools':[{'urlContext':{}}]}                      | 403 | url_context
            :generateContent      | {'continuation_token':'more'}                      | 402 | no bound
            :generateContent      | {}                                                 | 402 | Run budget exhausted
            :batchGenerateContent | {}                                                 | 404 | only these pass
            %2F..:generateContent | {}                                                 | 404 | only these pass
            """)
    void shouldDenyWhatMustNotReachGemini(String method, String body, int status, String hint) throws Exception {
        var response = agentWith("0.0001").post(GEMINI + method, body);

        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.body()).contains(hint);
        assertThat(provider.requests()).isEmpty();
    }

    private static String recipes(int section) throws IOException {
        return RECIPE.matcher(Files.readString(TestTools.checkout().resolve("docs/guides/providers.md")))
                .results()
                .map(recipe -> recipe.group(section))
                .collect(Collectors.joining());
    }

    private static Agent agentWith(String usd) throws IOException {
        return gateway.agent(TestGateway.grant(policy("private")).setSpendLimitUsd(usd));
    }

    private static ModelRequest received() {
        return provider.requests().getLast();
    }

    private ModelCall completed() {
        return agent.await(EventTypes.MODEL_COMPLETED).getModel();
    }
}
