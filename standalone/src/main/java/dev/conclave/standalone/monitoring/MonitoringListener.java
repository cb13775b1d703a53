package dev.conclave.standalone.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/** Serves {@code /health} and {@code /metrics} of this process alone, whichever services are in it. */
public final class MonitoringListener implements AutoCloseable {
    private final MonitoringSettings settings;
    private final Metrics metrics;
    private final Supplier<List<String>> problems;
    private final HttpServer server;

    /** The process is healthy when it has no problems. */
    public MonitoringListener(MonitoringSettings settings, Metrics metrics, Supplier<List<String>> problems)
            throws IOException {
        this.settings = settings;
        this.metrics = metrics;
        this.problems = problems;
        server = HttpServer.create(settings.address(), 0);
        server.createContext("/", this::serve);
        server.setExecutor(Thread.ofVirtual().name("monitoring")::start);
        server.start();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
                exchange.getResponseHeaders().set("Allow", "GET, HEAD");
                say(exchange, 405, "Use GET.");
                return;
            }
            switch (exchange.getRequestURI().getRawPath()) {
                case "/health" -> health(exchange);
                case "/metrics" -> metrics(exchange);
                case null, default -> say(exchange, 404, "This port serves /health and /metrics.");
            }
        }
    }

    private void health(HttpExchange exchange) throws IOException {
        List<String> found = problems.get();
        say(exchange, found.isEmpty() ? 200 : 503, found.isEmpty() ? "ok" : String.join("\n", found));
    }

    private void metrics(HttpExchange exchange) throws IOException {
        String shown = exchange.getRequestHeaders().getFirst("Authorization");
        if (settings.token().map(token -> Tokens.isBearer(shown, token)).orElse(true)) {
            reply(exchange, 200, Metrics.CONTENT_TYPE, metrics.scrape());
        } else {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
            say(exchange, 401, "Send 'Authorization: Bearer TOKEN', with the value of monitoring.token.");
        }
    }

    private static void say(HttpExchange exchange, int status, String text) throws IOException {
        reply(exchange, status, "text/plain; charset=utf-8", (text + "\n").getBytes(UTF_8));
    }

    private static void reply(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        boolean head = exchange.getRequestMethod().equals("HEAD");
        exchange.sendResponseHeaders(status, head ? -1 : body.length);
        if (!head) {
            exchange.getResponseBody().write(body);
        }
    }
}
