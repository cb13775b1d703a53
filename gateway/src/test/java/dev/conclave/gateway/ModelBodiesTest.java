package dev.conclave.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.LargeValue;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModelBodiesTest {
    private static final String KEY = "made-up-key-0123456789";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void shouldKeepBothBodiesWithoutSecretsOnlyWhenAsked(boolean asked) throws Exception {
        try (var provider = ScriptedProvider.start(_ -> Reply.text("the answer " + KEY));
                var gateway = new TestGateway("""
                        providers: {anthropic: {base_url: "%s", api_key: %s}}
                        audit: {model_bodies: %s, retention_days: "${ONLY_THE_AUDIT_SERVICE_HAS_THIS}"}
                        """.formatted(provider.url(), KEY, asked))) {
            for (boolean stream : List.of(false, true)) {
                Agent agent = gateway.agent(TestGateway.policy("private"));

                String reply = agent.post(
                                "/v1/messages",
                                "{'model':'claude-test','system':'" + KEY + "','stream':" + stream + "}")
                        .body();

                LargeValue sent =
                        agent.await(EventTypes.MODEL_REQUESTED).getModel().getBody();
                LargeValue got =
                        agent.await(EventTypes.MODEL_COMPLETED).getModel().getBody();
                if (asked) {
                    assertThat(text(gateway, sent))
                            .contains("claude-test", "[redacted]")
                            .doesNotContain(KEY);
                    assertThat(sent.getPreview()).doesNotContain(KEY);
                    assertThat(text(gateway, got))
                            .isEqualTo(reply)
                            .contains("the answer")
                            .doesNotContain(KEY);
                } else {
                    assertThat(Arrays.asList(sent, got)).containsOnlyNulls();
                    assertThat(gateway.platform.platform().blobFolder()).isEmptyDirectory();
                }
            }
        }
    }

    private static String text(TestGateway gateway, LargeValue body) {
        return new String(gateway.platform.blobs().read(body.getSha256()), UTF_8);
    }
}
