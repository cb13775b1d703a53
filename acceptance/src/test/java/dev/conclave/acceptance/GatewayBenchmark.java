package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.acceptance.Scoreboard.Baseline;
import dev.conclave.acceptance.Scoreboard.Figure;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What the way out of a sandbox costs. Bubblewrap has the host's programs, so both sides use the very same client. */
class GatewayBenchmark {
    private static final long BYTES = 1_000_000_000;
    private static final int DOWNLOADS = 5;

    /** What {@code first_byte.py} prints. */
    private record FirstByte(double early, double late) {
        static FirstByte parse(String line) {
            String[] medians = line.strip().split(" ", 2);
            return new FirstByte(Double.parseDouble(medians[0]), Double.parseDouble(medians[1]));
        }
    }

    @Benchmark
    @Tag("tunnel")
    void tunnel(Scoreboard board, @TempDir Path folder) throws IOException {
        try (var origin = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            Thread.ofPlatform().daemon().start(() -> pour(origin));
            int port = origin.socket().getLocalPort();
            try (var squid = new Squid(folder, port);
                    var server = BenchServer.onBubblewrap("""
                            gateway: {hosts: {%1$s: 127.0.0.1}}
                            profiles: {default: {network: {allow: ['%1$s:%2$d'], allow_private: [127.0.0.1/32]}}}
                            """.formatted(SharedServer.SITE_HOST, port))) {
                String inside = BenchServer.runFile("sh", "-c", download("$http_proxy", SharedServer.SITE_HOST, port));
                String outside = download(squid.url(), "127.0.0.1", port);
                var conclave = new Timings();
                var baseline = new Timings();
                for (int i = 0; i < DOWNLOADS; i++) {
                    conclave.add(megabytesASecond(answerOf(server.result(inside))));
                    baseline.add(megabytesASecond(Command.tool(folder, "sh", "-c", outside)
                            .succeeded()
                            .out()));
                }
                board.atLeast(
                        "1 GB through a tunnel, from a sandbox",
                        new Figure(conclave.median(), "MB/s"),
                        new Baseline("Squid", baseline.median()),
                        0.6);
            }
        }
    }

    @Benchmark
    @Tag("model")
    void model(Scoreboard board, @TempDir Path folder) throws IOException {
        String script = BenchServer.script("first_byte.py");
        try (var provider = ScriptedProvider.start(_ -> Reply.text("Hello"));
                var server = BenchServer.onBubblewrap(BenchServer.models(provider))) {
            JsonNode run =
                    server.result(BenchServer.runFile(1, List.of("python3", "-c", script), Map.of("max_cost_usd", 10)));
            assertThat(run.path("cost_usd").asDouble()).isPositive();
            FirstByte through = FirstByte.parse(answerOf(run));
            FirstByte direct = firstByteFrom(provider.url(), script, folder);
            board.adds(
                    "A model's first byte, budget on (on a new server %s)".formatted(new Figure(through.early(), "ms")),
                    new Figure(through.late(), "ms"),
                    new Baseline("Direct", direct.late()),
                    10);
            try (var liteLlm = new LiteLlmProxy(folder, provider.url())) {
                board.atMost(
                        "What the gateway adds to it",
                        new Figure(through.late() - direct.late(), "ms"),
                        new Baseline(
                                "LiteLLM's proxy",
                                firstByteFrom(liteLlm.url(), script, folder).late() - direct.late()),
                        1);
            }
        }
    }

    private static FirstByte firstByteFrom(String url, String script, Path folder) {
        Map<String, String> environment = Map.of("PATH", System.getenv("PATH"), "ANTHROPIC_BASE_URL", url);
        return FirstByte.parse(new Command(List.of("python3", "-c", script), environment, folder)
                .await(Duration.ofMinutes(20))
                .succeeded()
                .out());
    }

    private static String answerOf(JsonNode run) {
        return run.at("/result/final_answer").asString();
    }

    private static String download(String proxy, String host, int port) {
        return "curl -qsSf --noproxy '' --proxy %s --proxytunnel -o /dev/null -w '%s' http://%s:%d/"
                .formatted(proxy, "%{size_download} %{time_total}", host, port);
    }

    private static double megabytesASecond(String report) {
        String[] figures = report.strip().split(" ", 2);
        assertThat(Long.parseLong(figures[0])).isEqualTo(BYTES);
        return BYTES / 1e6 / Double.parseDouble(figures[1]);
    }

    /** An origin that is much faster than either proxy. */
    private static void pour(ServerSocketChannel origin) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 18);
        while (origin.isOpen()) {
            try (SocketChannel client = origin.accept()) {
                client.read(ByteBuffer.allocate(4096));
                client.write(UTF_8.encode("HTTP/1.1 200 OK\r\nContent-Length: " + BYTES + "\r\n\r\n"));
                for (long left = BYTES; left > 0; ) {
                    left -= client.write(buffer.clear().limit((int) Math.min(left, buffer.capacity())));
                }
            } catch (IOException e) {
                // Either the benchmark is over, or its client will report a short download.
            }
        }
    }
}
