package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.text.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The terminal's WebSocket as any program sees it, here beside an agent that is at work. */
@ExtendWith(SharedServer.Resolver.class)
class TerminalRouteTest {
    private final HttpClient client =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    @SuppressWarnings("JdkObsolete") // Two threads use it.
    private final StringBuffer received = new StringBuffer();

    private Api admin;
    private Api runner;
    private String tokenName;
    private String id;

    @BeforeEach
    void startARun(SharedServer server) {
        admin = server.api;
        tokenName = "typist" + System.nanoTime();
        runner = as("{name: " + tokenName + ", role: runner, profiles: [bubblewrap]}");
        id = runner.submit(SharedServer.script("bubblewrap", "sleep 600"));
    }

    @AfterEach
    void endIt() {
        client.shutdownNow();
        admin.send("POST", "/runs/" + id + "/cancel", "");
        admin.await(id);
    }

    @Test
    void shouldCarryKeysAndSizesAndEndWithTheStatus() {
        WebSocket socket = open(runner, admin.base().toString());

        socket.sendText("{\"rows\": 11, \"columns\": 77}", true).join();
        type(socket, "echo $CONCLAVE_AGENT $(stty size); exit 4\r");

        await("agent 11 77", "{\"ending\":\"exited\",\"exit_code\":4", "closed with 1000");
        assertThat(admin.get("/runs/" + id).path("status").asString()).isEqualTo("running");
        assertThat(admin.awaitEvent(id, "type=control").at("/control/actor").asString())
                .contains(tokenName);
    }

    @Test
    void shouldCloseWhenItsTokenIsRevoked() {
        type(open(runner, null), "echo $((6 * 7))\r");
        await("42");

        admin.send("POST", "/tokens/" + tokenName + "/revoke", "");

        await("closed with");
    }

    @Test
    void shouldRefuseAnAuditorAnotherSiteAndKeysAsText() {
        Api auditor = as("{name: reader-" + tokenName + ", role: auditor}");

        assertThatThrownBy(() -> open(auditor, null)).rootCause().hasMessageContaining("403");
        assertThatThrownBy(() -> open(runner, "https://elsewhere.example.test"))
                .rootCause()
                .hasMessageContaining("403");
        open(runner, null).sendText("ls", true).join();
        await("closed with 1003");
    }

    private Api as(String token) {
        String made = admin.send("POST", "/tokens", token).body();
        return new Api(admin.base(), Json.MAPPER.readTree(made).path("token").asString());
    }

    private WebSocket open(Api caller, String origin) {
        WebSocket.Builder builder = client.newWebSocketBuilder().header("Authorization", "Bearer " + caller.token());
        URI url = URI.create("ws://" + caller.base().getAuthority() + "/api/v1/runs/" + id + "/agents/agent/terminal");
        return (origin == null ? builder : builder.header("Origin", origin))
                .buildAsync(url, new Listener())
                .join();
    }

    private static void type(WebSocket socket, String keys) {
        socket.sendBinary(ByteBuffer.wrap(keys.getBytes(UTF_8)), true).join();
    }

    private void await(String... texts) {
        Waiting.patiently().untilAsserted(() -> assertThat(received.toString()).containsSubsequence(texts));
    }

    private final class Listener implements WebSocket.Listener {
        @Override
        public CompletionStage<?> onBinary(WebSocket socket, ByteBuffer data, boolean last) {
            return onText(socket, UTF_8.decode(data), last);
        }

        @Override
        public CompletionStage<?> onText(WebSocket socket, CharSequence data, boolean last) {
            received.append(data);
            socket.request(1);
            return null;
        }

        @Override
        public CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
            received.append("closed with " + status);
            return null;
        }
    }
}
