package dev.conclave.synthesis.answers;

import dev.conclave.kit.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Compares JSON by its value: the order of keys, spacing and the spelling of numbers do not count. */
final class JsonAnswerForm {
    private static final Set<String> COMMENTARY = Set.of("reasoning", "explanation", "confidence", "evidence");

    private JsonAnswerForm() {}

    /** Empty unless the whole text is an object or an array. */
    static Optional<JsonNode> structure(String text) {
        return text.startsWith("{") || text.startsWith("[") ? parse(text) : Optional.empty();
    }

    static Optional<JsonNode> parse(String text) {
        try {
            return Optional.of(Json.MAPPER.readTree(text)).filter(node -> !node.isMissingNode());
        } catch (JacksonException | NumberFormatException _) {
            return Optional.empty();
        }
    }

    /** The answer in an object that holds nothing else but commentary on it. */
    static Optional<JsonNode> unwrap(JsonNode node) {
        List<String> keys = node.propertyNames().stream()
                .filter(key -> !COMMENTARY.contains(key))
                .toList();
        return keys.equals(List.of("answer")) || keys.equals(List.of("final_answer"))
                ? Optional.of(node.get(keys.getFirst()))
                : Optional.empty();
    }

    static Stance stance(JsonNode node) {
        String canonical = canonical(node).toString();
        return Stance.of(Stance.Kind.JSON, canonical, node.toString());
    }

    private static JsonNode canonical(JsonNode node) {
        if (node.isObject()) {
            ObjectNode sorted = Json.MAPPER.createObjectNode();
            for (String key : new TreeSet<>(node.propertyNames())) {
                sorted.set(key, canonical(node.get(key)));
            }
            return sorted;
        }
        if (node.isArray()) {
            ArrayNode items = Json.MAPPER.createArrayNode();
            for (JsonNode item : node) {
                items.add(canonical(item));
            }
            return items;
        }
        return node.isNumber()
                ? Json.MAPPER.getNodeFactory().numberNode(node.decimalValue().stripTrailingZeros())
                : node;
    }
}
