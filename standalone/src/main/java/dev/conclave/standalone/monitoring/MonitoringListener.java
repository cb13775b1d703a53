package dev.conclave.standalone.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.util.List;

/** Serves the health and the metrics of this process alone, whichever services are in it. */
public final class MonitoringListener implements AutoCloseable {
    private final MonitoringSettings settings;
    private final Metrics metrics;
    private final ProcessHealth health;
    private final HttpServer server;

    public MonitoringListener(MonitoringSettings settings, Metrics metrics, ProcessHealth health) throws IOException {
        this.settings = settings;
        this.metrics = metrics;
        this.health = health;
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
                case "/health" -> {
                    ProcessHealth.Group readiness = health.readiness();
                    say(exchange, statusOf(readiness), readiness.text());
                }
                case "/health/liveness" -> probe(exchange, health.liveness());
                case "/health/readiness" -> probe(exchange, health.readiness());
                case "/metrics" -> metrics(exchange);
                case null, default ->
                    say(exchange, 404, "This port serves /health, /health/liveness, /health/readiness and /metrics.");
            }
        }
    }

    private static void probe(HttpExchange exchange, ProcessHealth.Group group) throws IOException {
        reply(exchange, statusOf(group), "application/json", Json.MAPPER.writeValueAsBytes(group));
    }

    private static int statusOf(ProcessHealth.Group group) {
        return group.isUp() ? 200 : 503;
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
