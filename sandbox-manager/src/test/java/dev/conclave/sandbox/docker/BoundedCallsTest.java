package dev.conclave.sandbox.docker;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.dockerjava.transport.DockerHttpClient.Request;
import com.github.dockerjava.zerodep.ZerodepDockerHttpClient;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BoundedCallsTest {
    @Test
    void shouldHangUpOnASilentEngineButGoOnWaitingForAContainersEnd(@TempDir Path folder) throws IOException {
        Path socket = folder.resolve("engine.sock");
        try (var engine =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
                var calls = new BoundedCalls(
                        new ZerodepDockerHttpClient.Builder()
                                .dockerHost(URI.create("unix://" + socket))
                                .build(),
                        Duration.ofSeconds(1))) {
            var waiting = CompletableFuture.supplyAsync(
                    () -> calls.execute(post("/containers/c/wait")).getStatusCode());
            try (SocketChannel wait = engine.accept()) {
                assertThatThrownBy(() -> calls.execute(post("/containers/c/start")))
                        .hasMessageContaining("no answer in 3 s");

                try (SocketChannel start = engine.accept()) {
                    assertThat(Channels.newInputStream(start).readAllBytes())
                            .asString(US_ASCII)
                            .contains("/containers/c/start");
                }
                wait.write(ByteBuffer.wrap("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n".getBytes(US_ASCII)));
                assertThat(waiting.join()).isEqualTo(200);
            }
        }
    }

    private static Request post(String path) {
        return Request.builder().method(Request.Method.POST).path(path).build();
    }
}
