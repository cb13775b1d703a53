package dev.conclave.gateway.tools;

import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.io.IOException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The JSON body of a call of a web tool. */
record WebToolArguments(JsonNode json) {
    private static final int MAX_BYTES = 64 * 1024;

    static WebToolArguments read(Exchange exchange) throws IOException, Refusal {
        if (!exchange.method().equals("POST")) {
            throw new Refusal(405, "invalid_request_error", "A web tool takes POST, with a JSON body.");
        }
        try {
            return new WebToolArguments(Json.MAPPER.readTree(exchange.readBody(MAX_BYTES)));
        } catch (JacksonException e) {
            throw Refusal.badRequest("The body must be JSON: " + Texts.shorten(e.getOriginalMessage(), 200));
        }
    }

    String text(String name) throws Refusal {
        return json.path(name)
                .stringValueOpt()
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .orElseThrow(() -> Refusal.badRequest("The body must be such as {\"" + name + "\": \"...\"}."));
    }
}
