package dev.conclave.synthesis.strategies;

import dev.conclave.kit.text.Json;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/**
 * The fields that a judge is asked for. Only those without which there is no result are required, so that a small
 * model's lapse in another does not void a verdict that was paid for.
 */
record VerdictForm(List<Field> fields, List<Field> required) {
    static final List<String> LEVELS = List.of("strong", "moderate", "weak", "deadlock", "none");

    enum Field {
        FINAL_ANSWER("string", "the best answer to the task, complete in itself, with no mention of the labels"),
        WINNER("string", "the label of the answer that yours rests on most, or null if none is right"),
        CONFIDENCE("number", "how sure you are of the final answer, from 0 to 100"),
        CONSENSUS_LEVEL("string", "how far the answers agree: strong, moderate, weak or deadlock"),
        SUMMARY("string", "what the answers agree on, and what you conclude from them, in a few sentences"),
        KEY_INSIGHTS("array", "a list of the points that matter most"),
        DISSENTING_VIEWS("array", "a list of the views that differ, each with its label"),
        RECOMMENDATION("string", "what the reader should do next"),
        FOLLOW_UP_QUESTIONS("array", "a list of the questions that are still open");

        private final String type;
        private final String meaning;

        Field(String type, String meaning) {
            this.type = type;
            this.meaning = meaning;
        }

        String key() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    String instructions() {
        return fields.stream()
                .map(field -> "- " + field.key() + ": " + field.meaning)
                .collect(Collectors.joining("\n"));
    }

    String schema() {
        ObjectNode schema = Json.MAPPER.createObjectNode().put("type", "object");
        ObjectNode properties = schema.putObject("properties");
        for (Field field : fields) {
            ObjectNode property = properties.putObject(field.key());
            if (required.contains(field)) {
                property.put("type", field.type);
            } else {
                property.putArray("type").add(field.type).add("null");
            }
            if (field.type.equals("array")) {
                property.putObject("items").put("type", "string");
            }
        }
        required.forEach(field -> schema.withArrayProperty("required").add(field.key()));
        return schema.toString();
    }
}
