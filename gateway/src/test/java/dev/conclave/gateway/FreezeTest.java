package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Freeze;
import dev.conclave.schemas.Topics;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class FreezeTest {
    @Test
    void shouldHoldARequestUntilTheFreezeIsLiftedUnlessItsGrantEnds() throws Exception {
        try (Origin origin = Origin.plain();
                var gateway = new TestGateway("{}")) {
            String host = "127.0.0.1:" + origin.port();
            Agent patient = gateway.agent(policy("allowlist", host));
            Agent revoked = gateway.agent(policy("allowlist", host));
            Socket witness = revoked.tunnel(host);
            freeze(gateway, "freeze");
            assertThat(witness.getInputStream().read()).isEqualTo(-1);

            Socket kept = ask(patient, host, "/kept");
            Socket dropped = ask(revoked, host, "/dropped");
            freeze(gateway, "freeze/other");
            kept.setSoTimeout(500);
            assertThatThrownBy(() -> kept.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
            assertThat(origin.requests).isEmpty();
            revoked.revoke();
            assertThat(dropped.getInputStream().readAllBytes()).asString(UTF_8).doesNotContain("hello");
            gateway.platform.publish(Topics.CONTROL, "freeze", null);

            kept.setSoTimeout(20_000);
            assertThat(kept.getInputStream().readAllBytes()).asString(UTF_8).contains("200", "hello");
            assertThat(origin.requests).hasSize(1);
        }
    }

    private static Socket ask(Agent agent, String host, String path) throws Exception {
        Socket socket = agent.connect();
        socket.getOutputStream().write(("GET http://" + host + path + " HTTP/1.0\r\n\r\n").getBytes(UTF_8));
        return socket;
    }

    private static void freeze(TestGateway gateway, String key) {
        Freeze freeze =
                Freeze.newBuilder().setActor("admin").setTime(Instant.now()).build();
        gateway.platform.publish(
                Topics.CONTROL, key, ControlState.newBuilder().setFreeze(freeze).build());
    }
}
