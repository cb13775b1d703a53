package dev.conclave.acceptance;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** LiteLLM's proxy on loopback at its lightest: one worker and one key, with no database, so no budget and no audit. */
final class LiteLlmProxy implements AutoCloseable {
    private final LoopbackServer server;

    LiteLlmProxy(Path folder, String providerUrl) throws IOException {
        Path configuration = Files.writeString(folder.resolve("litellm.yaml"), """
                model_list:
                  - model_name: claude-bench
                    litellm_params: {model: anthropic/claude-sonnet-5-5, api_base: "%s", api_key: made-up-key}
                general_settings: {master_key: sk-made-up-proxy-key}
                """.formatted(providerUrl));
        // It would download its tables at the start. Whatever else it might ask for goes to a port that is closed.
        Map<String, String> environment = Map.of(
                "HOME", folder.toString(),
                "LITELLM_MODE", "PRODUCTION",
                "LITELLM_LOG", "ERROR",
                "LITELLM_LOCAL_MODEL_COST_MAP", "True",
                "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True",
                "HTTPS_PROXY", "http://127.0.0.1:" + LoopbackServer.freePort());
        server = new LoopbackServer(
                List.of(TestTools.modelTool("litellm/bin/litellm").toString(), "--config", configuration.toString()),
                environment,
                folder,
                "/health/liveliness");
    }

    String url() {
        return server.url();
    }

    @Override
    public void close() {
        server.close();
    }
}
