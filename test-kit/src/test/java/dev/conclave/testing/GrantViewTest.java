package dev.conclave.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Policy;
import dev.conclave.schemas.Topics;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class GrantViewTest {
    @Test
    void shouldHoldAPromptOnlyForAWorkerThatIsHereAndFetchAnyOtherWhenAsked() throws Exception {
        try (TestPlatform platform = TestPlatform.create("");
                var grants = new GrantView(platform.platform().kafka(), Clock.systemUTC())) {
            grants.expect(Tokens.sha256("here"), true);
            List.of("first", "here", "elsewhere", "last")
                    .forEach(token -> platform.publish(Topics.GRANTS, Tokens.sha256(token), grantOf(token)));

            assertThat(grants.ofToken("last").orElseThrow().toString())
                    .contains("the-model")
                    .doesNotContain("confidential");
            assertThat(grants.ofToken("here")).contains(grantOf("here"));
            for (String token : List.of("elsewhere", "first", "last")) {
                assertThat(grants.whole(Tokens.sha256(token))).contains(grantOf(token));
            }
            assertThat(grants.whole(Tokens.sha256("unknown"))).isEmpty();
        }
    }

    private static Grant grantOf(String token) {
        return Grant.newBuilder()
                .setTokenSha256(Tokens.sha256(token))
                .setRunId(token)
                .setAgent("a")
                .setAttempt(1)
                .setPolicy(Policy.newBuilder()
                        .setProfile("default")
                        .setNetworkMode("allowlist")
                        .build())
                .setAssignment(Assignment.newBuilder()
                        .setDriver("builtin")
                        .setEnvironment("sandbox")
                        .setModel("the-model")
                        .setMaxTurns(1)
                        .setTask("a confidential task")
                        .setFiles("{\"a\":\"a confidential file\"}")
                        .setEnv("{\"A\":\"confidential\"}")
                        .build())
                .setMessages(List.of("a confidential word"))
                .build();
    }
}
