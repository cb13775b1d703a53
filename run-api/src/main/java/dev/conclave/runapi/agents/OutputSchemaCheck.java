package dev.conclave.runapi.agents;

import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.conclave.kit.text.Texts;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Checks an {@code output_schema} before any money is spent on an answer that it could never judge. */
final class OutputSchemaCheck {
    private OutputSchemaCheck() {}

    /** What is wrong with the schema, if anything. Nothing is fetched. */
    static Optional<String> faultOf(JsonNode schema) {
        if (!schema.isObject()) {
            return Optional.of("must be a JSON Schema, such as {type: object}");
        }
        if (refersElsewhere(schema)) {
            return Optional.of("refers to another document; put that under $defs, and refer to it as #/$defs/NAME");
        }
        Optional<SpecificationVersion> draft = schema.path("$schema").isString()
                ? draftOf(schema.path("$schema").asString())
                : Optional.of(SpecificationVersion.DRAFT_2020_12);
        return draft.isPresent()
                ? faultIn(schema, draft.get()).map(fault -> "is not a valid JSON Schema: " + Texts.shorten(fault, 400))
                : Optional.of("names an unknown draft in $schema; remove that key to use draft 2020-12");
    }

    private static Optional<String> faultIn(JsonNode schema, SpecificationVersion draft) {
        SchemaRegistry registry = SchemaRegistry.withDefaultDialect(draft);
        try {
            var faults =
                    registry.getSchema(SchemaLocation.of(draft.getDialectId())).validate(schema);
            if (faults.isEmpty()) {
                registry.getSchema(schema).initializeValidators();
            }
            return faults.stream().findFirst().map(Object::toString);
        } catch (SchemaException | IllegalArgumentException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    private static Optional<SpecificationVersion> draftOf(String uri) {
        return Stream.of(SpecificationVersion.values())
                .filter(draft -> draft.getDialectId().replace("#", "").equals(uri.replace("#", "")))
                .findFirst();
    }

    private static boolean refersElsewhere(JsonNode node) {
        return Stream.of("$ref", "$dynamicRef", "$recursiveRef")
                        .map(node::path)
                        .anyMatch(target ->
                                target.isString() && !target.asString().startsWith("#"))
                || node.valueStream().anyMatch(OutputSchemaCheck::refersElsewhere);
    }
}
