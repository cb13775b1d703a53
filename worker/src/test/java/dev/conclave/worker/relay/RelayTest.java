package dev.conclave.worker.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.Fixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RelayTest {
    @TempDir
    Path folder;

    @Test
    void shouldAddTheTokenAndCarryBothDirectionsAcrossAGatewayRestart() throws Exception {
        byte[] request = new byte[300_000];
        new Random(1).nextBytes(request);
        try (var relay = Relay.open(Fixture.sandbox(folder), Duration.ofMinutes(1))) {
            for (int life = 0; life < 2; life++) {
                // The client comes first, while the gateway is away.
                try (var client = new Socket(InetAddress.ofLiteral("127.0.0.1"), relay.port())) {
                    CompletableFuture<Void> gateway = CompletableFuture.runAsync(this::echoOnce);
                    client.getOutputStream().write(request);
                    client.shutdownOutput();

                    assertThat(client.getInputStream().readNBytes(19))
                            .asString(UTF_8)
                            .isEqualTo("CONCLAVE the-token\n");
                    assertThat(client.getInputStream().readAllBytes()).isEqualTo(request);
                    gateway.join();
                }
            }
        }
    }

    @Test
    void shouldAnswer503WhenTheGatewayStaysAway() throws Exception {
        try (var relay = Relay.open(Fixture.sandbox(folder), Duration.ofMillis(100));
                var client = new Socket(InetAddress.ofLiteral("127.0.0.1"), relay.port())) {
            assertThat(client.getInputStream().readAllBytes()).asString(UTF_8).startsWith("HTTP/1.1 503");
        }
    }

    private void echoOnce() {
        Path socket = folder.resolve("gateway.sock");
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            Files.deleteIfExists(socket);
            try (SocketChannel channel =
                    server.bind(UnixDomainSocketAddress.of(socket)).accept()) {
                Channels.newOutputStream(channel)
                        .write(Channels.newInputStream(channel).readAllBytes());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
