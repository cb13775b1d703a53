package dev.conclave.testing.models;

import dev.conclave.kit.text.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** How one API writes an answer. */
interface WireApi {
    JsonNode whole(ModelRequest request, Reply.Answer answer, String id);

    /** The server-sent events, each with its blank line. */
    List<String> events(ModelRequest request, Reply.Answer answer, String id);

    static ObjectNode object() {
        return Json.MAPPER.createObjectNode();
    }

    static ObjectNode typed(String type) {
        return object().put("type", type);
    }

    /** Adds the rest of the bill to a reply with its usage. OpenAI names the tier beside the usage, not in it. */
    static ObjectNode billed(ObjectNode reply, Reply.Usage usage) {
        boolean anthropic = reply.path("type").asString("").equals("message");
        usage.more()
                .forEach((field, value) -> (field.equals("service_tier") && !anthropic
                                ? reply
                                : reply.withObjectProperty("usage"))
                        .putPOJO(field, value));
        return reply;
    }

    /** An event that is named by the type in its data. */
    static String named(JsonNode data) {
        return "event: " + data.path("type").asString() + "\ndata: " + data + "\n\n";
    }
}
