package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.ModelCall;
import dev.conclave.schemas.TokenCounts;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("server")
class ModelsTest {
    private static final String KEY = "made-up-key-0123456789";
    private static final String STREAM = "{'model':'claude-test','max_tokens':1000,'stream':true,'messages':[]}";

    private static ScriptedProvider provider;
    private static TestGateway gateway;
    private Agent agent;

    @BeforeAll
    static void start() throws Exception {
        provider = ScriptedProvider.start(_ -> Reply.text("ok"));
        gateway = new TestGateway("""
                providers:
                  anthropic: {base_url: "URL", api_key: KEY}
                  openai: {base_url: "URL/v1", api_key: "${FROM_ENV}"}
                  gone: {api: anthropic, base_url: "http://127.0.0.1:%d"}
                models:
                  "*-test": {usd_per_mtok: {input: 3, output: 15, cache_read: 0.30}}
                  "vendor/*": {provider: openai}
                  claude-gone: {provider: gone}
                gateway: {silence_seconds: 3}
                """.formatted(Origin.closedPort())
                .replace("URL", provider.url())
                .replace("KEY", KEY));
    }

    @AfterAll
    static void stop() throws Exception {
        gateway.close();
        provider.close();
    }

    @BeforeEach
    void grant() throws IOException {
        agent = gateway.agent(policy("private"));
        provider.script(_ -> Reply.text("the answer").using(1000, 200, 5000));
    }

    @ParameterizedTest
    @CsvSource({
        "/v1/messages, claude-test, false",
        "/v1/messages, claude-test, true",
        "/v1/chat/completions, gpt-6-test, false",
        "/v1/chat/completions, gpt-6-test, true",
        "/v1/responses, gpt-6-test, false",
        "/v1/responses, gpt-6-test, true"
    })
    void shouldHaveMeteredACallWhenItsReplyEnds(String route, String model, boolean stream) throws Exception {
        var response = agent.post(route, "{'model':'" + model + "','stream':" + stream + "}");

        assertThat(response.body()).contains("the answer");
        assertThat(provider.requests().getFirst().path()).isEqualTo(route);
        assertThat(agent.events(EventTypes.MODEL_COMPLETED).getFirst().getModel())
                .returns(agent.await(EventTypes.MODEL_REQUESTED).getModel().getRequestId(), ModelCall::getRequestId)
                .returns(model, ModelCall::getName)
                .returns(new TokenCounts(1000L, 200L, 5000L, 0L), ModelCall::getTokens)
                .returns("0.0075", ModelCall::getCostUsd)
                .returns(200, ModelCall::getStatus)
                .returns(false, ModelCall::getEstimated);
    }

    @Test
    void shouldReplaceTheAgentsCredentialsWithTheProvidersKey() throws Exception {
        String[] own = {
            "x-api-key", "a", "Authorization", "b", "OpenAI-Project", "c", "anthropic-beta", "effort-2025-11-24"
        };

        agent.post("/v1/messages?beta=true", STREAM, own);
        agent.post("/v1/responses", "{'model':'gpt-6-test'}", own);

        assertThat(provider.requests().getFirst().headers())
                .containsEntry("x-api-key", KEY)
                .containsEntry("anthropic-beta", "effort-2025-11-24")
                .containsKey("anthropic-version")
                .doesNotContainKeys("authorization", "openai-project");
        assertThat(provider.requests().getLast().headers())
                .containsEntry("authorization", "Bearer env-secret-0123456789")
                .doesNotContainKey("x-api-key");
    }

    @Test
    void shouldPassAnEventOnWhileTheProviderIsSilent() throws Exception {
        var release = new CountDownLatch(1);
        provider.script(_ -> Reply.text("late").heldBy(Origin.until(release)));

        BufferedReader stream = agent.stream("/v1/messages", STREAM);

        assertThat(stream.readLine()).isEqualTo("event: message_start");
        assertThat(agent.events(EventTypes.MODEL_COMPLETED)).isEmpty();
        release.countDown();
        assertThat(stream.readAllAsString()).contains("late", "message_stop");
    }

    @Test
    void shouldBreakAStreamThatIsSilentBeyondTheConfiguredLimit() throws Exception {
        provider.script(_ -> Reply.text("never").heldBy(Origin.until(new CountDownLatch(1))));

        assertThatThrownBy(agent.stream("/v1/messages", STREAM)::readAllAsString)
                .isInstanceOf(IOException.class);
        assertThat(completed().getReason()).contains("timed out");
    }

    @Test
    void shouldChargeABrokenStreamAsAnEstimateAndLetItLookBroken() throws Exception {
        provider.script(_ -> Reply.text("lost").using(50_000, 900, 0).cutShort());

        assertThatThrownBy(() -> agent.post("/v1/messages", STREAM)).isInstanceOf(IOException.class);

        assertThat(completed().getTokens().getInput()).isEqualTo(50_000);
        assertThat(completed().getEstimated()).isTrue();
        assertThat(new BigDecimal(completed().getCostUsd())).isBetween(new BigDecimal("0.15"), new BigDecimal("0.151"));
    }

    @Test
    void shouldCloseAndChargeTheStreamOfARevokedAgent() throws Exception {
        provider.script(_ -> Reply.text("never").using(700, 1, 0).heldBy(Origin.until(new CountDownLatch(1))));
        BufferedReader stream = agent.stream("/v1/messages", STREAM);
        assertThat(stream.readLine()).contains("message_start");

        agent.revoke();

        assertThatThrownBy(stream::readAllAsString).isInstanceOf(IOException.class);
        assertThat(completed().getReason()).contains("grant ended");
        assertThat(completed().getTokens().getInput()).isEqualTo(700);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void shouldMeterAChatStreamButShowItsUsageOnlyOnRequest(boolean asked) throws Exception {
        var response = agent.post(
                "/v1/chat/completions",
                "{'model':'gpt-6-test','stream':true,'stream_options':{'include_usage':" + asked + "}}");

        assertThat(response.body().contains("prompt_tokens")).isEqualTo(asked);
        assertThat(response.body()).endsWith("data: [DONE]\n\n");
        assertThat(completed().getCostUsd()).isEqualTo("0.0075");
    }

    @Test
    void shouldPassErrorsOnAtNoCostAndWithoutTheKey() throws Exception {
        var replies = new ConcurrentLinkedQueue<Reply>(List.of(
                Reply.error(429, "rate_limit_error", "slow down, " + KEY)
                        .withHeader("retry-after", "7")
                        .withHeader("x-seen", KEY),
                Reply.error(529, "overloaded_error", "busy"),
                Reply.text("at last")));
        provider.script(_ -> replies.remove());

        var limited = agent.post("/v1/messages", STREAM);

        assertThat(limited.statusCode()).isEqualTo(429);
        assertThat(limited.headers().firstValue("retry-after")).hasValue("7");
        assertThat(limited.body() + limited.headers())
                .contains("slow down, [redacted]")
                .doesNotContain(KEY);
        assertThat(agent.post("/v1/messages", STREAM).statusCode()).isEqualTo(529);
        assertThat(agent.post("/v1/messages", STREAM).body()).contains("at last");
        assertThat(agent.events(EventTypes.MODEL_COMPLETED))
                .extracting(event -> event.getModel().getCostUsd())
                .containsExactly("0", "0", "0.0006");
        assertThat(gateway.events.all().toString()).contains("slow down").doesNotContain(KEY);
    }

    @Test
    void shouldGiveAnOutcomeWhenTheProviderIsAway() throws Exception {
        assertThat(agent.post("/v1/messages", "{'model':'claude-gone'}").statusCode())
                .isEqualTo(502);
        assertThat(completed()).returns("0", ModelCall::getCostUsd).returns("gone", ModelCall::getProvider);
    }

    @Test
    void shouldLeaveTheCostOfAnUnpricedModelOpenAndCountTokensForNothing() throws Exception {
        agent.post("/v1/messages", "{'model':'claude-unheard-of'}");
        var counted = agent.post("/v1/messages/count_tokens", "{'model':'claude-unheard-of'}");

        assertThat(counted.body()).contains("input_tokens");
        assertThat(agent.events(EventTypes.MODEL_COMPLETED))
                .extracting(event -> event.getModel().getCostUsd())
                .containsExactly(null, "0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            /v1/files            | {}                                              | 404 | policy      | only these pass
            /v1/messages/batches | {'model':'claude-test'}                         | 404 | policy      | only these pass
            /v1/messages         | {'model':                                       | 400 | policy      | JSON
            /v1/messages         | []                                              | 400 | policy      | 'model'
            /v1/messages         | {'model':'claude-test','model':'claude-dear'}   | 400 | policy      | Duplicate
            /v1/messages         | {'model':'claude-test','max_tokens':'9'}        | 400 | policy      | max_tokens
            /v1/chat/completions | {'model':'gpt-6-test','n':0}                    | 400 | policy      | 'n'
            /v1/chat/completions | {'model':'gpt-6-test','stream':1}               | 400 | policy      | 'stream'
            /v1/responses        | {'model':'gpt-6-test','background':true}        | 400 | policy      | background
            /v1/messages         | {'model':'claude-test','mcp_servers':[{}]}      | 403 | policy      | accept.fields
            /v1/messages         | {'model':'mystery'}                             | 404 | no_provider | .provider
            /v1/responses        | {'model':'claude-test'}                         | 404 | no_provider | anthropic API
            """)
    void shouldDenyWhatMustNotReachAProvider(String route, String body, int status, String denial, String hint)
            throws Exception {
        var response = agent.post(route, body);

        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.body()).contains(hint);
        assertThat(provider.requests()).isEmpty();
        assertThat(agent.await(EventTypes.MODEL_REQUESTED).getModel())
                .returns("denied", ModelCall::getDecision)
                .returns(denial, ModelCall::getDenial);
    }

    @Test
    void shouldRefuseABodyThatIsTooLargeBeforeItIsSent() throws Exception {
        assertThat(agent.raw("POST /v1/messages HTTP/1.1\r\nContent-Length: 40000000\r\nExpect: 100-continue\r\n\r\n"))
                .startsWith("HTTP/1.1 413");
    }

    @Test
    void shouldStripTheProvidersOwnToolsUnlessThePolicyAllowsThem() throws Exception {
        String body = "{'model':'gpt-6-test','tools':[{'type':'web_search'},{'type':'function','name':'own'}]}";

        agent.post("/v1/responses", body);
        gateway.agent(policy("private").setProviderTools(true)).post("/v1/responses", body);

        assertThat(provider.requests())
                .extracting(request -> request.body().findValuesAsString("type"))
                .containsExactly(List.of("function"), List.of("web_search", "function"));
        assertThat(agent.await(EventTypes.MODEL_REQUESTED).getModel().getReason())
                .contains("removed", "web_search");
    }

    @Test
    void shouldSayWhichApiAModelSpeaks() throws Exception {
        assertThat(agent.get("/models/vendor/big%3Afree").body())
                .isEqualTo(
                        "{\"name\":\"vendor/big:free\",\"provider\":\"openai\",\"api\":\"openai\",\"endpoint\":\"chat\"}");
        assertThat(agent.get("/models/mystery").statusCode()).isEqualTo(404);
        assertThat(agent.get("/models/mystery").body()).contains("models.\\\"mystery\\\".provider");
        assertThat(agent.raw("GET /models/50% HTTP/1.1\r\n\r\n")).startsWith("HTTP/1.1 400");
    }

    @Test
    void shouldAnnounceItsProvidersWithoutTheirKeys() {
        Heartbeat heartbeat = gateway.platform.probe(Topics.HEARTBEATS).await(_ -> true);

        assertThat(heartbeat.getGateway().getProviders())
                .extracting(one -> one.getName() + " " + one.getApi())
                .containsExactly("anthropic anthropic", "openai openai", "gone anthropic");
        assertThat(heartbeat.toString()).doesNotContain(KEY);
    }

    private ModelCall completed() {
        return agent.await(EventTypes.MODEL_COMPLETED).getModel();
    }
}
