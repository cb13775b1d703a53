package dev.conclave.gateway.mcp;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.McpPolicy;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One JSON-RPC message of an agent. The server gets it written anew from the members that were checked, since a parser
 * that ignores letter case, or takes the first of two, could find another method or tool in the agent's own text.
 */
record McpMessage(ObjectNode json) {
    static McpMessage parse(byte[] body) throws Refusal {
        try {
            if (Json.MAPPER.readTree(body) instanceof ObjectNode object
                    && (object.has("method") ? object.get("method").isString() : object.has("id"))) {
                return new McpMessage(object);
            }
        } catch (JacksonException notJson) {
            throw Refusal.badRequest("The body of an MCP request must be JSON.");
        }
        throw Refusal.badRequest("An MCP request must be one JSON-RPC message. Send those of a batch one by one.");
    }

    /** Empty for the agent's answer to a request of the server. */
    String method() {
        return json.path("method").asString("");
    }

    String tool() {
        return json.at("/params/name").stringValueOpt().orElse("");
    }

    JsonNode id() {
        return json.path("id");
    }

    boolean wantsAnswer() {
        return json.has("method") && json.hasNonNull("id");
    }

    /** For the audit trail. */
    String describe() {
        return switch (method()) {
            case "" -> "answer " + json;
            case "tools/call" -> "tools/call " + tool() + " " + json.at("/params/arguments");
            case "resources/read", "prompts/get" -> method() + " " + json.path("params");
            default -> method();
        };
    }

    byte[] forServer(McpPolicy rules) {
        ObjectNode sent = json.deepCopy();
        if (sent.has("method")) {
            sent.retain("jsonrpc", "id", "method", "params");
        } else {
            sent.retain("jsonrpc", "id", "result", "error");
        }
        if (sent.path("params") instanceof ObjectNode params) {
            if (method().equals("tools/call")) {
                params.retain("name", "arguments", "_meta");
            } else if (method().equals("initialize")) {
                params.retain("protocolVersion", "clientInfo", "capabilities");
                ObjectNode offered =
                        params.path("capabilities") instanceof ObjectNode given && rules.getServerRequests()
                                ? given.retain("sampling", "elicitation")
                                : params.objectNode();
                params.set("capabilities", offered);
            }
        }
        return Json.MAPPER.writeValueAsBytes(sent);
    }

    static ObjectNode error(JsonNode id, int code, String message) {
        ObjectNode answer = Json.MAPPER.createObjectNode().put("jsonrpc", "2.0").set("id", id);
        answer.putObject("error").put("code", code).put("message", "Conclave: " + message);
        return answer;
    }
}
