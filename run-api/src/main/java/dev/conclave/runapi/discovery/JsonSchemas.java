package dev.conclave.runapi.discovery;

import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The JSON Schemas of Avro records as {@link PlainJson} shows them, collected as OpenAPI components. */
final class JsonSchemas {
    private final ObjectNode components;

    JsonSchemas(ObjectNode components) {
        this.components = components;
    }

    /** Adds the record, and all that it holds, under their own names. Returns its component. */
    ObjectNode add(Schema record) {
        if (components.get(record.getName()) instanceof ObjectNode known) {
            return known;
        }
        ObjectNode object = components.putObject(record.getName()).put("type", "object");
        object.put("description", record.getDoc());
        for (Schema.Field field : record.getFields()) {
            object.withObjectProperty("properties")
                    .set(field.name(), of(field.schema(), field.getProp("json")).put("description", field.doc()));
            if (!field.schema().isNullable() && !field.hasDefaultValue()) {
                object.withArrayProperty("required").add(field.name());
            }
        }
        return object;
    }

    /** The second parameter is the field's {@code json} property, which says what its text holds. */
    private ObjectNode of(Schema schema, @Nullable String json) {
        ObjectNode node = components.objectNode();
        return switch (schema.getType()) {
            case RECORD -> {
                add(schema);
                yield node.put("$ref", "#/components/schemas/" + schema.getName());
            }
            case UNION -> {
                List<ObjectNode> choices = schema.getTypes().stream()
                        .filter(choice -> !choice.isNullable())
                        .map(choice -> of(choice, json))
                        .toList();
                yield choices.size() == 1
                        ? choices.getFirst()
                        : node.set("anyOf", node.arrayNode().addAll(choices));
            }
            case ARRAY -> node.put("type", "array").set("items", of(schema.getElementType(), json));
            case MAP -> node.put("type", "object").set("additionalProperties", of(schema.getValueType(), json));
            case STRING -> "embedded".equals(json) ? node : node.put("type", json == null ? "string" : "number");
            case INT, LONG ->
                schema.getLogicalType() == null
                        ? node.put("type", "integer")
                        : node.put("type", "string").put("format", "date-time");
            case DOUBLE -> node.put("type", "number");
            case BOOLEAN -> node.put("type", "boolean");
            default -> throw new IllegalArgumentException("No JSON form for " + schema);
        };
    }
}
