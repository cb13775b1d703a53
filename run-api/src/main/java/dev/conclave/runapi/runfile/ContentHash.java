package dev.conclave.runapi.runfile;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The hash of what a run file says, whatever its syntax, comments, quotes and order of keys. Hashes are stored, so what
 * this gives for a valid file must never change.
 */
final class ContentHash {
    private static final JsonNodeFactory NODES = Json.MAPPER.getNodeFactory();
    private static final Set<String> FREE_JSON = Set.of("context", "output_schema");
    private static final Set<String> TEXT_MAPS = Set.of("files", "metadata", "env");
    private static final Set<String> NUMBERS = Set.of(
            "max_cost_usd", "max_concurrent", "timeout_seconds", "replicas", "max_turns", "temperature", "max_tokens");

    private ContentHash() {}

    static String of(Value root) {
        return Tokens.sha256(Json.MAPPER.writeValueAsBytes(canonical("", root, root.json())));
    }

    private static JsonNode canonical(String key, Value value, JsonNode json) {
        if (FREE_JSON.contains(key) || (NUMBERS.contains(key) && json.isNumber())) {
            return sorted(json);
        }
        if (json.isObject()) {
            ObjectNode object = NODES.objectNode();
            boolean userKeys = TEXT_MAPS.contains(key);
            new TreeMap<>(value.entries()).forEach((name, child) -> {
                if (userKeys || child.isPresent()) {
                    object.set(name, canonical(userKeys ? "" : name, child, json.path(name)));
                }
            });
            return object;
        }
        if (json.isArray()) {
            List<Value> items = value.list();
            ArrayNode array = NODES.arrayNode();
            IntStream.range(0, items.size()).forEach(i -> array.add(canonical("", items.get(i), json.path(i))));
            return array;
        }
        return NODES.stringNode(value.text(""));
    }

    private static JsonNode sorted(JsonNode json) {
        if (json.isObject()) {
            ObjectNode object = NODES.objectNode();
            new TreeSet<>(json.propertyNames()).forEach(name -> object.set(name, sorted(json.path(name))));
            return object;
        }
        if (json.isArray()) {
            return NODES.arrayNode()
                    .addAll(json.valueStream().map(ContentHash::sorted).toList());
        }
        return json.isNumber() ? NODES.numberNode(json.decimalValue().stripTrailingZeros()) : json;
    }
}
