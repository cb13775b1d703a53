package dev.conclave.testing.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The stand-in is E2B's API as E2B's own client knows it, and not only as we read it. */
@Tag("server")
class OfficialSdkTest {
    @Test
    @Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void shouldServeTheSdkWhichCanReachNothingElse() throws IOException {
        try (var e2b = new E2bStandIn();
                var other = new E2bStandIn();
                InputStream script = requireNonNull(getClass().getResourceAsStream("sdk.cjs"))) {
            var node = new ProcessBuilder("node", "-").redirectErrorStream(true);
            node.environment().clear();
            node.environment()
                    .putAll(Map.of(
                            "NODE_PATH", TestTools.nodeModules().toString(),
                            "E2B_API_KEY", E2bStandIn.KEY,
                            "E2B_API_URL", e2b.url().toString(),
                            "E2B_SANDBOX_URL", e2b.url().toString(),
                            "E2B_DOMAIN", "invalid",
                            "OTHER_URL", other.url().toString()));
            Process sdk = node.start();
            try (OutputStream in = sdk.getOutputStream()) {
                script.transferTo(in);
            }

            assertThat(new String(sdk.getInputStream().readAllBytes(), UTF_8)).isEqualTo("""
                    written /home/user/notes/a.txt
                    ran 0 héllo given
                    failed 3
                    lives 120
                    paused true false
                    listed true paused
                    resumed 6
                    killed true false
                    elsewhere not the stand-in
                    """);
            assertThat(e2b.sandboxes()).isEmpty();
            assertThat(other.calls()).isEmpty();
        }
    }
}
