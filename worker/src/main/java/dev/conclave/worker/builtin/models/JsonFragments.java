package dev.conclave.worker.builtin.models;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** A JSON object that a stream sends in parts. */
final class JsonFragments {
    private final Map<String, Object> members = new LinkedHashMap<>();
    private final Map<String, StringBuilder> texts = new LinkedHashMap<>();

    /** Takes the members of the part. Those that are named continue a text; any other replaces what there was. */
    void add(JsonFields part, Set<String> continued) {
        part.members().forEach((name, value) -> {
            if (continued.contains(name) && value instanceof String text) {
                texts.computeIfAbsent(name, _ -> new StringBuilder()).append(text);
            } else if (!WorkerJson.NULL.equals(value) && !(value.equals("") && members.containsKey(name))) {
                members.put(name, value);
            }
        });
    }

    JsonFields whole() {
        var all = new LinkedHashMap<>(members);
        texts.forEach((name, text) -> all.put(name, text.toString()));
        return new JsonFields(all);
    }

    static JsonFields without(JsonFields object, String name) {
        var rest = new LinkedHashMap<>(object.members());
        rest.remove(name);
        return new JsonFields(rest);
    }
}
