package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.kit.config.Configuration;
import dev.conclave.schemas.EventTypes;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class ReloadTest {
    private static final String CALL = "{'model':'claude-test','max_tokens':1000,'stream':true}";
    private static final String CONFIGURATION = """
            providers: {anthropic: {base_url: "URL", api_key: key-of-monday}}
            models: {claude-test: {usd_per_mtok: {input: 0, output: 10}}}
            git: {url: "http://127.0.0.1:9", auth: {bot: {type: pat, token: token-of-monday}}, repo_auth: {"*": bot}}
            """;

    @Test
    void shouldGiveNewCallsTheNewKeyPriceAndBudgetAndLetAnOpenOneEndAsItBegan() throws Exception {
        var release = new CountDownLatch(1);
        try (var provider = ScriptedProvider.start(
                        _ -> Reply.text("ok").using(0, 1000, 0).heldBy(Origin.until(release)));
                var gateway = new TestGateway(CONFIGURATION.replace("URL", provider.url()))) {
            Configuration configuration = gateway.platform.platform().configuration();
            Path file = configuration.files().getFirst();
            String next = Files.readString(file).replace("monday", "friday").replace("output: 10", "output: 30")
                    + "\nbudgets: {all: {max_cost_usd: 0.04, period: month}}";
            Agent agent = gateway.agent(policy("private"));
            BufferedReader open = agent.stream("/v1/messages", CALL);

            Files.writeString(file, next.replace("127.0.0.1:9\"", "127.0.0.1:10\""));
            assertThatThrownBy(configuration.reloader()::reload).hasMessageContaining("only with a restart");
            Files.writeString(file, next);
            assertThat(configuration.reloader().reload().getNeedsRestart()).isEmpty();
            release.countDown();

            assertThat(open.readAllAsString()).contains("message_stop");
            assertThat(agent.post("/v1/messages", CALL).statusCode()).isEqualTo(200);
            assertThat(agent.post("/v1/messages", CALL).statusCode()).isEqualTo(402);
            assertThat(provider.requests())
                    .extracting(request -> request.headers().get("x-api-key"))
                    .containsExactly("key-of-monday", "key-of-friday");
            assertThat(agent.events(EventTypes.MODEL_COMPLETED))
                    .extracting("model.costUsd")
                    .containsExactly("0.01", "0.03");
            assertThat(gateway.bean(ForgeClient.class).settings().secrets())
                    .containsExactly(new Secret("token-of-friday"));
            assertThat(gateway.bean(Scrubber.class).scrub("key-of-monday key-of-friday token-of-friday"))
                    .doesNotContain("day");
        }
    }
}
