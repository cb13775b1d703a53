package dev.conclave.testing.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One request, and the ways in which E2B answers. */
record Call(HttpExchange exchange) {
    /** The method and the path. */
    String route() {
        return exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
    }

    String header(String name) {
        return Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst(name), "");
    }

    Map<String, String> query() {
        return pairs(exchange.getRequestURI().getRawQuery());
    }

    JsonNode json() throws IOException {
        return Json.MAPPER.readTree(exchange.getRequestBody().readAllBytes());
    }

    void reply(int status, Object json) throws IOException {
        byte[] body = Json.MAPPER.writeValueAsBytes(json);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    void done() throws IOException {
        exchange.sendResponseHeaders(204, -1);
    }

    void refuse(int status, String message) throws IOException {
        reply(status, Map.of("code", status, "message", message));
    }

    static Map<String, String> pairs(@Nullable String encoded) {
        var pairs = new HashMap<String, String>();
        for (String pair : Objects.requireNonNullElse(encoded, "").split("&", -1)) {
            String[] parts = pair.split("=", 2);
            if (parts.length == 2) {
                pairs.put(URLDecoder.decode(parts[0], UTF_8), URLDecoder.decode(parts[1], UTF_8));
            }
        }
        return pairs;
    }
}
