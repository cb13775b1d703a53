package dev.conclave.worker.remote;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SealCheckTest {
    @Test
    void shouldRefuseOnlyWhileTheCanaryCanBeReached() throws IOException {
        String canary;
        try (var listener = new ServerSocket(0, 8, InetAddress.ofLiteral("127.0.0.1"))) {
            canary = "127.0.0.1:" + listener.getLocalPort();

            assertThatThrownBy(() -> SealCheck.require(canary, Duration.ZERO))
                    .hasMessageContainingAll("not sealed", canary, "NetworkPolicy");
        }
        assertThatCode(() -> SealCheck.require(canary, Duration.ZERO)).doesNotThrowAnyException();
    }
}
