package dev.conclave.testing.models;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A request as the provider received it.
 *
 * @param path without the query
 * @param headers by lower-case name
 */
public record ModelRequest(String path, Map<String, String> headers, JsonNode body) {
    private static final Set<String> TOOL_RESULTS =
            Set.of("tool_result", "function_call_output", "custom_tool_call_output");

    public String model() {
        return path.matches(".*/v1(beta)?/models/.+:.+")
                ? path.substring(path.lastIndexOf('/') + 1, path.lastIndexOf(':'))
                : body.path("model").asString("");
    }

    public boolean streams() {
        return path.endsWith(":streamGenerateContent") || body.path("stream").asBoolean(false);
    }

    /** Whether the text occurs anywhere in the body's JSON. */
    public boolean mentions(String text) {
        return body.toString().contains(text);
    }

    /** The tool results in the conversation so far, in any of the APIs, each as its JSON. */
    public List<String> toolResults() {
        if (body.has("contents")) {
            return body.path("contents").findValues("functionResponse").stream()
                    .map(JsonNode::toString)
                    .toList();
        }
        JsonNode conversation = body.has("messages") ? body.path("messages") : body.path("input");
        return conversation
                .valueStream()
                .flatMap(item ->
                        Stream.concat(Stream.of(item), item.path("content").valueStream()))
                .filter(item -> TOOL_RESULTS.contains(item.path("type").asString(""))
                        || item.path("role").asString("").equals("tool"))
                .map(JsonNode::toString)
                .toList();
    }
}
