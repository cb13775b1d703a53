package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.conclave.worker.Fixture;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real git against a server that fails one request of the first try, and denies every later try. */
class SandboxGitTest {
    private static final String LISTING = line("# service=git-upload-pack\n") + "0000"
            + line("1".repeat(40) + " refs/heads/main\0side-band-64k\n") + "0000";

    @ParameterizedTest
    @CsvSource({
        "GET, hang up, 2",
        "GET, cut, 2",
        "GET, 503, 2",
        "GET, 502, 1",
        "GET, 404, 1",
        "POST, hang up, 2",
        "POST, cut, 2",
        "POST, 503, 2",
        "POST, 403, 1"
    })
    void shouldTryAgainOnlyAfterAnOutage(String method, String fault, int expectedTries, @TempDir Path folder)
            throws Exception {
        var tries = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            exchange.getResponseHeaders().add("Connection", "close");
            boolean lists = exchange.getRequestMethod().equals("GET");
            if (lists && tries.incrementAndGet() > 1) {
                answer(exchange, "403", "");
            } else {
                answer(
                        exchange,
                        exchange.getRequestMethod().equals(method) ? fault : "200",
                        lists ? LISTING : line("NAK\n"));
            }
        });
        server.start();
        try {
            var git = new SandboxGit(folder, Map.of("PATH", "/usr/bin:/bin", "HOME", folder.toString()));
            git.run("init", "--quiet");
            String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/acme/shop.git";

            assertThatThrownBy(() -> git.call(Fixture.QUICK, "fetch", "--quiet", url, "main"))
                    .isInstanceOf(Program.FailedException.class)
                    .satisfies(failure ->
                            assertThat(tries).as(failure.getMessage()).hasValue(expectedTries));
        } finally {
            server.stop(0);
        }
    }

    private static void answer(HttpExchange exchange, String how, String body) throws IOException {
        try (exchange) {
            if (how.equals("hang up")) {
                return;
            }
            boolean cut = how.equals("cut");
            String kind = body.equals(LISTING) ? "advertisement" : "result";
            exchange.getResponseHeaders().add("Content-Type", "application/x-git-upload-pack-" + kind);
            exchange.sendResponseHeaders(cut ? 200 : Integer.parseInt(how), body.length() + (cut ? 100 : 0));
            exchange.getResponseBody().write(body.getBytes(UTF_8));
            exchange.getResponseBody().flush();
        }
    }

    private static String line(String text) {
        return "%04x%s".formatted(text.length() + 4, text);
    }
}
