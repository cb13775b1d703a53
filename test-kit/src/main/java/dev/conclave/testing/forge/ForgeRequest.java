package dev.conclave.testing.forge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * A request that reached the forge.
 *
 * @param target the path with its query
 * @param headers by their names in lower case
 * @param body one character for each byte
 */
public record ForgeRequest(String method, String target, Map<String, String> headers, String body) {
    static ForgeRequest of(HttpExchange exchange) throws IOException {
        var headers = new HashMap<String, String>();
        exchange.getRequestHeaders()
                .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), String.join(", ", values)));
        return new ForgeRequest(
                exchange.getRequestMethod(),
                exchange.getRequestURI().toString(),
                headers,
                new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1));
    }

    public String path() {
        return target.replaceFirst("\\?.*", "");
    }

    /** The bearer token or the password, or empty text. */
    public String token() {
        String header = header("authorization");
        String value = header.substring(header.indexOf(' ') + 1);
        return header.startsWith("Basic ")
                ? new String(Base64.getDecoder().decode(value), UTF_8).replaceFirst("^[^:]*:", "")
                : value;
    }

    public JsonNode json() {
        return Json.MAPPER.readTree(bytes());
    }

    String query() {
        return target.replaceFirst("^[^?]*\\??", "");
    }

    String header(String name) {
        return headers.getOrDefault(name, "");
    }

    byte[] bytes() {
        return body.getBytes(ISO_8859_1);
    }
}
