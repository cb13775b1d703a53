package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Topics;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Prints what the gateway adds to a model call, and how fast a tunnel is. Run it with -Dtest=OverheadBenchmark. */
class OverheadBenchmark {
    private static final int CALLS = 400;
    private static final long BYTES = 2L << 30;

    @Test
    void shouldMeasureAModelCall() throws Exception {
        byte[] reply =
                "HTTP/1.1 200 OK\r\nContent-Length: 47\r\n\r\n{\"usage\":{\"input_tokens\":10,\"output_tokens\":1}}"
                        .getBytes(UTF_8);
        String body = "{\"model\":\"claude-sonnet-5-6\",\"max_tokens\":100,\"system\":\"" + "x".repeat(50_000) + "\"}";
        byte[] request =
                ("POST /v1/messages HTTP/1.1\r\nContent-Length: " + body.length() + "\r\n\r\n" + body).getBytes(UTF_8);
        try (ServerSocketChannel provider = listen();
                var gateway = new TestGateway("providers: {anthropic: {base_url: 'http://127.0.0.1:%d'}}"
                        .formatted(provider.socket().getLocalPort()))) {
            var _ = CompletableFuture.runAsync(() -> answerAll(provider, body.length(), reply));
            for (String limit : Arrays.asList(null, "100")) {
                try (SocketChannel channel =
                        connect(gateway, TestGateway.grant(policy("private")).setSpendLimitUsd(limit))) {
                    var in = new BufferedInputStream(Channels.newInputStream(channel));
                    long[] nanos = new long[CALLS];
                    for (int i = -CALLS; i < CALLS; i++) {
                        long start = System.nanoTime();
                        Channels.newOutputStream(channel).write(request);
                        assertThat(Agent.headOf(in)).startsWith("HTTP/1.1 200");
                        in.skipNBytes(47);
                        nanos[Math.max(0, i)] = System.nanoTime() - start;
                    }
                    Arrays.sort(nanos);
                    System.out.printf(
                            "budget %s: median %.1f ms, 95th percentile %.1f ms%n",
                            limit, nanos[CALLS / 2] / 1e6, nanos[CALLS * 95 / 100] / 1e6);
                }
            }
        }
    }

    @Test
    void shouldMeasureATunnel() throws Exception {
        try (ServerSocketChannel source = listen();
                var gateway = new TestGateway("");
                SocketChannel channel = connect(gateway, TestGateway.grant(policy("public")))) {
            var _ = CompletableFuture.runAsync(() -> pour(source));
            channel.write(UTF_8.encode("CONNECT 127.0.0.1:" + source.socket().getLocalPort() + " HTTP/1.1\r\n\r\n"));
            assertThat(Agent.headOf(Channels.newInputStream(channel))).startsWith("HTTP/1.1 200");
            ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 18);
            long start = System.nanoTime();
            long received = 0;
            while (channel.read(buffer.clear()) >= 0) {
                received += buffer.position();
            }
            assertThat(received).isEqualTo(BYTES);
            System.out.printf("tunnel: %.0f MB/s%n", received * 1e3 / (System.nanoTime() - start));
        }
    }

    private static ServerSocketChannel listen() throws IOException {
        return ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    private static SocketChannel connect(TestGateway gateway, Grant.Builder grant) throws IOException {
        String token = Tokens.random();
        gateway.platform.publish(
                Topics.GRANTS,
                Tokens.sha256(token),
                grant.setTokenSha256(Tokens.sha256(token)).build());
        SocketChannel channel = gateway.platform.platform().sockets().reach(SocketFolder.GATEWAY, SocketChannel::open);
        channel.write(UTF_8.encode("CONCLAVE " + token + "\n"));
        return channel;
    }

    private static void answerAll(ServerSocketChannel provider, int bodyBytes, byte[] reply) {
        try (SocketChannel channel = provider.accept()) {
            var in = new BufferedInputStream(Channels.newInputStream(channel));
            while (!Agent.headOf(in).isEmpty()) {
                in.skipNBytes(bodyBytes);
                channel.write(ByteBuffer.wrap(reply));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void pour(ServerSocketChannel source) {
        try (SocketChannel channel = source.accept()) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 18);
            for (long left = BYTES; left > 0; ) {
                left -= channel.write(buffer.clear().limit((int) Math.min(left, buffer.capacity())));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
