package dev.conclave.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Plays an operator's schema registry on loopback. It asks for a login, and its ids are not the built-in ones. */
public final class MockRegistry implements AutoCloseable {
    public static final String USER = "team";
    public static final String PASSWORD = "made-up:pässword";

    private static final int FIRST_ID = 1001;
    private static final String LOGIN =
            "Basic " + Base64.getEncoder().encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8));

    private final HttpServer server;
    private final List<String> schemas = new CopyOnWriteArrayList<>();
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private volatile boolean away;

    public MockRegistry() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    /** The section of the configuration that names it. */
    public String configuration() {
        return "schema_registry: {url: 'http://127.0.0.1:%d/', user: %s, password: '%s'}\n"
                .formatted(server.getAddress().getPort(), USER, PASSWORD);
    }

    /** Returns the id. */
    public synchronized int register(String schema) {
        if (!schemas.contains(schema)) {
            schemas.add(schema);
        }
        return FIRST_ID + schemas.indexOf(schema);
    }

    /** While it is away it answers 503. */
    public void setAway(boolean away) {
        this.away = away;
    }

    /** Each request so far, as {@code METHOD PATH STATUS}. */
    public List<String> calls() {
        return List.copyOf(calls);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String posted =
                Json.MAPPER.readTree(exchange.getRequestBody()).path("schema").asString("");
        if (away) {
            reply(exchange, 503, Map.of());
        } else if (!LOGIN.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            reply(exchange, 401, Map.of("error_code", 401, "message", "Unauthorized"));
        } else if (path.endsWith("/versions") || schemas.contains(posted)) {
            reply(exchange, 200, Map.of("id", register(posted)));
        } else {
            int index = path.startsWith("/schemas/ids/") ? Integer.parseInt(path.replaceAll("\\D", "")) - FIRST_ID : -1;
            if (index >= 0 && index < schemas.size()) {
                reply(exchange, 200, Map.of("schema", schemas.get(index)));
            } else {
                reply(exchange, 404, Map.of("error_code", 40403, "message", "Schema not found"));
            }
        }
    }

    private void reply(HttpExchange exchange, int status, Map<String, Object> body) throws IOException {
        calls.add(exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath() + " " + status);
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(Json.MAPPER.writeValueAsBytes(body));
        }
    }
}
