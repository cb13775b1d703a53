package dev.conclave.testing.forge;

import com.sun.net.httpserver.HttpExchange;
import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the forge answers. */
final class Response {
    private final int status;
    private final byte[] body;
    private final Map<String, String> headers = new HashMap<>();

    Response(int status, byte[] body) {
        this.status = status;
        this.body = body;
    }

    static ObjectNode object() {
        return Json.MAPPER.createObjectNode();
    }

    static Response json(int status, JsonNode json) {
        return new Response(status, Json.MAPPER.writeValueAsBytes(json)).with("Content-Type", "application/json");
    }

    static Response message(int status, String message) {
        return json(status, object().put("message", message));
    }

    Response with(String header, String value) {
        headers.put(header, value);
        return this;
    }

    void send(HttpExchange exchange) throws IOException {
        headers.forEach(exchange.getResponseHeaders()::set);
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }
}
