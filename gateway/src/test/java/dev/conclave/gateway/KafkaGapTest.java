package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.grant;
import static dev.conclave.gateway.TestGateway.policy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.testing.Link;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class KafkaGapTest {
    @Test
    void shouldServeAfterAGapBothAnAgentThatItKnewAndOneThatStartedMeanwhile() throws Exception {
        try (Origin origin = Origin.plain();
                var gateway = new TestGateway("{}")) {
            KafkaSettings kafka = gateway.platform.platform().kafka();
            Link link = gateway.closing(Link.to(kafka));
            SocketFolder node = gateway.addNode(link.through(kafka));
            String host = "127.0.0.1:" + origin.port();
            Agent known = gateway.agent(grant(policy("allowlist", host)), node);
            assertThat(known.get("/policy").statusCode()).isEqualTo(200);

            link.cut();
            List<Socket> waiting = List.of(
                    known.connect(),
                    gateway.agent(grant(policy("allowlist", host)), node).connect());
            for (Socket socket : waiting) {
                socket.getOutputStream().write(("GET http://" + host + "/ HTTP/1.0\r\n\r\n").getBytes(UTF_8));
            }
            for (Socket socket : waiting) {
                socket.setSoTimeout(5500);
                assertThatThrownBy(() -> socket.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
            }
            assertThat(origin.requests).isEmpty();
            link.mend();

            for (Socket socket : waiting) {
                socket.setSoTimeout(60_000);
                assertThat(socket.getInputStream().readAllBytes())
                        .asString(UTF_8)
                        .contains("200", "hello");
            }
        }
    }
}
