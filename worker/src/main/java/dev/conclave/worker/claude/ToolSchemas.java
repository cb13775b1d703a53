package dev.conclave.worker.claude;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.List;
import java.util.Set;

/**
 * Decides whether Claude Code can enforce a schema itself, which gives the model further tries. It will not start with
 * a keyword that it does not know, so it gets only schemas that every draft reads alike. Others are in the instructions
 * alone, and are checked afterwards like all the rest.
 */
final class ToolSchemas {
    /** Linux refuses an argument of 128 KiB. */
    private static final int LONGEST_CHARACTERS = 32 * 1024;

    private static final Set<String> PLAIN_KEYWORDS = Set.of(
            "type",
            "title",
            "description",
            "required",
            "enum",
            "const",
            "format",
            "minimum",
            "maximum",
            "minLength",
            "maxLength",
            "minItems",
            "maxItems",
            "uniqueItems");

    private ToolSchemas() {}

    /** The schema becomes the input of a tool, so it must describe an object. */
    static boolean suits(JsonFields schema) {
        return schema.text("type", "").equals("object")
                && isPortable(schema)
                && WorkerJson.write(schema).length() <= LONGEST_CHARACTERS;
    }

    private static boolean isPortable(Object schema) {
        return schema instanceof JsonFields object
                ? object.members().entrySet().stream()
                        .allMatch(member -> isPortable(member.getKey(), member.getValue()))
                : schema instanceof Boolean;
    }

    private static boolean isPortable(String keyword, Object value) {
        return switch (keyword) {
            case "items", "additionalProperties" -> isPortable(value);
            case "properties", "$defs" ->
                JsonFields.of(value).members().values().stream().allMatch(ToolSchemas::isPortable);
            case "allOf", "anyOf", "oneOf" ->
                value instanceof List<?> schemas && schemas.stream().allMatch(ToolSchemas::isPortable);
            case "$ref" -> value instanceof String target && target.startsWith("#/$defs/");
            default -> PLAIN_KEYWORDS.contains(keyword);
        };
    }
}
