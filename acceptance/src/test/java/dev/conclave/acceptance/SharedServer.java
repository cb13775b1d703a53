package dev.conclave.acceptance;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.util.Objects;

/**
 * One server for all the tests that need not stop it, with a scripted provider and a site on loopback. It has the
 * profiles {@code default} (backend auto), {@code docker}, {@code bubblewrap} and {@code root}.
 */
final class SharedServer implements AutoCloseable {
    static final String ANTHROPIC_KEY = "made-up-anthropic-key-7f3a91c2";
    static final String OPENAI_KEY = "made-up-openai-key-b44e0d17";
    static final String SITE_HOST = "site.example.test";

    /** Gives a test the server as a parameter. */
    static final class Resolver extends SharedParameter {
        Resolver() {
            super(SharedServer.class);
        }
    }

    final ScriptedProvider provider = ScriptedProvider.start(_ -> Reply.text("unscripted"));
    final Site site = new Site();
    final Installation user;
    final Api api;

    SharedServer() throws IOException {
        String engine = System.getenv("CONCLAVE_TEST_IMAGE");
        String network = "{allow: ['%s'], allow_private: [127.0.0.1/32], may_allow: ['*']}".formatted(site.authority());
        user = new Installation(
                """
                providers:
                  anthropic: {api: anthropic, base_url: "%1$s", api_key: "${ANTHROPIC_API_KEY}"}
                  openai: {api: openai, base_url: "%1$s/v1", api_key: "${OPENAI_API_KEY}"}
                models:
                  "claude-*": {provider: anthropic, usd_per_mtok: {input: 1, output: 10, cache_read: 0.1, cache_write: 1}}
                  "gpt-*": {provider: openai, usd_per_mtok: {input: 1, output: 10, cache_read: 0.1}}
                gateway:
                  hosts: {%2$s: 127.0.0.1}
                budgets:
                  reports: {max_cost_usd: 10, period: month, owners: [reporter]}
                profiles:
                  default: {sandbox: {image: "%3$s"}, network: %4$s}
                  docker: {sandbox: {backend: docker, image: "%3$s", memory_mb: 512, may_use: {images: ["conclave-test-*"]}}, network: %4$s}
                  bubblewrap: {sandbox: {backend: bubblewrap}, network: %4$s}
                  root: {sandbox: {backend: docker, image: "%3$s", user: root}, network: %4$s}
                """.formatted(provider.url(), SITE_HOST, Objects.requireNonNullElse(engine, "none"), network));
        user.withAgentClis().with("ANTHROPIC_API_KEY", ANTHROPIC_KEY).with("OPENAI_API_KEY", OPENAI_KEY);
        if (engine != null) {
            user.with("DOCKER_HOST", TestTools.dockerHost());
        }
        user.conclave("start").succeeded();
        api = user.api();
    }

    /** A run file with one agent that runs the shell script. Without an engine, a profile that needs one skips the test. */
    static String script(String profile, String script) {
        if (!profile.equals("bubblewrap")) {
            TestTools.dockerHost();
        }
        return """
                task: Run the script
                profile: %s
                agents:
                  - {name: agent, driver: command, command: [bash, -c, %s]}
                """.formatted(profile, Json.MAPPER.writeValueAsString(script));
    }

    /** The ids of the containers on the engine, running or not. */
    String containers() {
        return Command.tool(user.folder(), "docker", "ps", "--all", "--no-trunc", "--format", "{{.ID}} {{.Names}}")
                .succeeded()
                .out();
    }

    @Override
    public void close() throws IOException {
        try (provider;
                site) {
            user.close();
        }
    }
}
