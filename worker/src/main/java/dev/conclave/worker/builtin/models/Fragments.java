package dev.conclave.worker.builtin.models;

import dev.conclave.worker.json.Json;
import dev.conclave.worker.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** A JSON object that a stream sends in parts. */
final class Fragments {
    private final Map<String, Object> members = new LinkedHashMap<>();
    private final Map<String, StringBuilder> texts = new LinkedHashMap<>();

    /** Takes the members of the part. Those that are named continue a text; any other replaces what there was. */
    void add(JsonObject part, Set<String> continued) {
        part.members().forEach((name, value) -> {
            if (continued.contains(name) && value instanceof String text) {
                texts.computeIfAbsent(name, _ -> new StringBuilder()).append(text);
            } else if (!Json.NULL.equals(value) && !(value.equals("") && members.containsKey(name))) {
                members.put(name, value);
            }
        });
    }

    JsonObject whole() {
        var all = new LinkedHashMap<>(members);
        texts.forEach((name, text) -> all.put(name, text.toString()));
        return new JsonObject(all);
    }

    static JsonObject without(JsonObject object, String name) {
        var rest = new LinkedHashMap<>(object.members());
        rest.remove(name);
        return new JsonObject(rest);
    }
}
