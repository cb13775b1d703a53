package dev.conclave.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.gateway.catalog.ModelCatalog;
import dev.conclave.gateway.catalog.Provider;
import dev.conclave.gateway.catalog.ProviderApi;
import dev.conclave.gateway.catalog.TokenUsage;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.InvalidDocumentException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class SettingsTest {
    private static final Map<String, String> KEYS = Map.of(
            "ANTHROPIC_API_KEY", "key-one-000\n", "OPENAI_API_KEY", "key-two-000", "OPENROUTER_API_KEY", "key-three");

    @TempDir
    Path folder;

    @Test
    void shouldHaveNoProviderWithoutAKeyAndOutlastAnySilenceThatTheClisDo() throws IOException {
        GatewaySettings settings = read("", Map.of());

        assertThat(settings.catalog().providers()).isEmpty();
        assertThat(settings.upstream().silence()).isGreaterThan(Duration.ofSeconds(305));
    }

    @ParameterizedTest
    @CsvSource({
        "claude-opus-5-6, /v1/messages, https://api.anthropic.com/v1/messages",
        "gpt-6.3-astra, /v1/responses, https://api.openai.com/v1/responses",
        "vendor/big, /v1/chat/completions, https://openrouter.ai/api/v1/chat/completions",
        "llama-small, /v1/chat/completions, http://127.0.0.1:11434/v1/chat/completions",
        "llama-big-1, /v1/messages, http://gpu.test/anthropic/v1/messages",
        "llama-big-2, /v1/chat/completions, http://127.0.0.1:11434/v1/chat/completions"
    })
    void shouldRouteByExactNameThenLongestGlobThenMaker(String model, String route, String url) throws IOException {
        ModelCatalog catalog = read("""
                providers:
                  ollama: {api: openai, base_url: "http://127.0.0.1:11434"}
                  gpu: {api: anthropic, base_url: "http://gpu.test/anthropic/"}
                models:
                  "llama*": {provider: ollama}
                  "llama-big-*": {provider: gpu}
                  llama-big-2: {provider: ollama}
                """, KEYS).catalog();

        assertThat(catalog.providerOf(model, null).orElseThrow().urlOf(route)).hasToString(url);
    }

    @Test
    void shouldPriceFromTheConfigurationOverTheShippedTable() throws IOException {
        ModelCatalog catalog = read("""
                models:
                  "claude-*": {provider: anthropic}
                  "claude-sonnet-*": {usd_per_mtok: {input: 3, output: 15}}
                """, KEYS).catalog();

        // What Claude Code itself reports for these tokens.
        assertThat(cost(catalog, "claude-opus-5-6", new TokenUsage(100, 21, 1000, 10, 0, 0)))
                .isEqualByComparingTo("0.00107");
        assertThat(cost(catalog, "claude-sonnet-5-6", new TokenUsage(1_000_000, 0, 0, 0, 1_000_000, 2)))
                .isEqualByComparingTo("9.02");
        assertThat(cost(catalog, "claude-haiku-4-5-20251001", TokenUsage.of(1_000_000, 0)))
                .isEqualByComparingTo("1");
        assertThat(cost(catalog, "gpt-6-astra", TokenUsage.of(272_000, 0))).isEqualByComparingTo("2.72");
        assertThat(cost(catalog, "gpt-6-astra", TokenUsage.of(300_000, 1000))).isEqualByComparingTo("6.075");
        assertThat(catalog.priceOf("gpt-6-astra-pro", List.of())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OPENAI_API_KEY                | gpt-6.3-astra               | openai     | responses | 128000 | false
            OPENAI_API_KEY                | gpt-5-pro                   | openai     | responses | 272000 | false
            OPENAI_API_KEY                | gpt-4o-2024-11-20           | openai     | chat      | 16384  | false
            OPENAI_API_KEY                | gpt-6-chosen                | openai     | chat      | 0      | false
            OPENAI_API_KEY GEMINI_API_KEY | my-deployment               | openai     | chat      | 0      | false
            ANTHROPIC_API_KEY             | claude-sonnet-5-6           | anthropic  | messages  | 128000 | false
            OPENROUTER_API_KEY            | anthropic/claude-sonnet-5.6 | openrouter | chat      | 128000 | true
            OPENROUTER_API_KEY            | openai/gpt-6.3-astra        | openrouter | chat      | 128000 | false
            OPENROUTER_API_KEY            | claude-sonnet-5-6           | openrouter | messages  | 128000 | false
            OPENAI_API_KEY GEMINI_API_KEY | gemini-3.8-flash            | gemini     | chat      | 65536  | false
            """)
    void shouldSayHowToCallAModel(
            String variables, String model, String provider, String endpoint, long limit, boolean marksCache)
            throws IOException {
        Map<String, String> keys = Stream.of(variables.split(" ")).collect(Collectors.toMap(name -> name, _ -> "key"));

        JsonNode description = read("models: {'*-chosen': {endpoint: chat}}", keys)
                .catalog()
                .describe(model)
                .orElseThrow();

        assertThat(description.path("provider").asString()).isEqualTo(provider);
        assertThat(description.path("endpoint").asString()).isEqualTo(endpoint);
        assertThat(description.path("max_output_tokens").asLong(0)).isEqualTo(limit);
        assertThat(description.has("cache_control")).isEqualTo(marksCache);
    }

    @Test
    void shouldPreferAProvidersOwnApiToOneThatItAlsoSpeaks() throws IOException {
        ModelCatalog catalog = read(
                        "providers: {proxy: {api: anthropic, base_url: 'http://proxy.test'}}",
                        Map.of("OPENROUTER_API_KEY", "key", "GEMINI_API_KEY", "key"))
                .catalog();

        assertThat(catalog.providerOf("claude-opus-5-6", null).map(Provider::name))
                .hasValue("proxy");
        assertThat(catalog.providerOf("gemma-4", ProviderApi.GEMINI)
                        .orElseThrow()
                        .urlOf("/v1/models"))
                .hasToString("https://generativelanguage.googleapis.com/v1beta/models");
    }

    @Test
    void shouldSendAnthropicItsWorkspaceAndKnowWhichHeadersAreSecret() throws IOException {
        GatewaySettings settings =
                read("""
                providers:
                  proxy:
                    api: openai
                    base_url: http://proxy.test
                    headers: {api-key: short-key, X-Pass: a-long-and-odd-value, X-Stage: production, X-Title: The title of our app}
                """, Map.of("ANTHROPIC_API_KEY", "key-one-000", "ANTHROPIC_WORKSPACE_ID", "wrkspc_1"));

        assertThat(settings.catalog().providers().getLast().headersFor(ProviderApi.ANTHROPIC, List.of()))
                .extracting(Object::toString)
                .contains("anthropic-workspace-id: wrkspc_1", "x-api-key: key-one-000");
        assertThat(settings.secrets())
                .extracting(Secret::value)
                .containsExactlyInAnyOrder("key-one-000", "short-key", "a-long-and-odd-value");
    }

    @Test
    void shouldKnowEverySecretAndShowNone() throws IOException {
        GatewaySettings settings = read("""
                apis:
                  tracker:
                    base_url: https://tracker.test
                    headers: {Authorization: Bearer written-out, X-Team: "team ${TEAM}", Accept: application/json}
                web_search: {api_key: search-key}
                gateway: {parent_proxy: "http://user:p%40ssword@proxy.test:3128"}
                """, Map.of("TEAM", "from-variable", "ANTHROPIC_API_KEY", "key-one-000\n"));

        assertThat(settings.secrets())
                .extracting(Secret::value)
                .containsExactlyInAnyOrder(
                        "key-one-000", "written-out", "from-variable", "search-key", "user:p@ssword", "p@ssword");
        assertThat(settings.toString() + settings.catalog().providers())
                .doesNotContain("key-one", "written-out", "from-variable", "search-key", "ssword");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            providers: {mine: {base_url: "http://a.test"}}                       | providers.mine.api      | anthropic or openai
            providers: {mine: {api: openai}}                                     | providers.mine.base_url | is required
            providers: {openai: {base_url: a.test/v1}}                           | base_url                | http://
            providers: {openai: {base_url: "http://a.test?key=hunter2"}}         | base_url                | no query
            providers: {openai: {api_key: "hunter2\\nmore"}}                     | api_key                 | line break
            providers: {openai: {api_key: "${UNSET}"}}                           | api_key                 | UNSET
            providers: {openai: {headers: {Content-Length: hunter2}}}            | headers.Content-Length  | remove it
            providers: {openai: {api: [openai, antropic]}}                       | api[1]                  | anthropic
            providers: {openai: {accept: {beta: [a]}}}                           | accept.beta             | betas
            models: {m: {endpoint: response}}                                    | models.m.endpoint       | responses
            models: {m: {provider: opnai}}                                       | models.m.provider       | openai
            models: {m: {usd_per_mtok: {input: 1}}}                              | usd_per_mtok.output     | is required
            models: {m: {usd_per_mtok: {input: -1, output: 1}}}                  | usd_per_mtok.input      | from 0
            models: {m: {usd_per_search: 1}}                                     | usd_per_search          | needs usd_per_mtok
            apis: {a/b: {base_url: "http://a.test"}}                             | apis.a/b                | part of a path
            apis: {a: {methods: [GET]}}                                          | apis.a.base_url         | is required
            apis: {a: {base_url: "http://a.test", methods: [TRACE]}}             | methods[0]              | not known
            apis: {a: {base_url: "http://a.test", headers: {Host: b}}}           | headers.Host            | remove it
            gateway: {hosts: {a.test: b.test}}                                   | gateway.hosts.a.test    | an address
            gateway: {parent_proxy: "socks5://user:hunter2@a.test"}              | parent_proxy            | http://HOST:PORT
            gateway: {no_proxy: ["https://api.example.test/v1"]}                 | no_proxy[0]             | write 'api.example.test'
            gateway: {ca_file: missing.pem}                                      | ca_file                 | cannot be read
            gateway: {parent_prxy: x}                                            | parent_prxy             | parent_proxy
            """)
    void shouldNameTheFieldAndTheFix(String configuration, String field, String fix) {
        assertThatThrownBy(() -> read(configuration, Map.of()))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContainingAll(field, fix)
                .hasMessageNotContaining("hunter2");
    }

    private static BigDecimal cost(ModelCatalog catalog, String model, TokenUsage usage) {
        return catalog.priceOf(model, List.of()).orElseThrow().costOf(usage);
    }

    private GatewaySettings read(String configuration, Map<String, String> environment) throws IOException {
        return GatewayApplication.SERVICE.settings(
                Configuration.load(Files.writeString(folder.resolve("conclave.yaml"), configuration), environment));
    }
}
