package dev.conclave.client;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable JSON object, with its fields in order and its numbers as they were written. A getter treats a field of
 * another type as absent, so that a client outlives changes to the server.
 */
public final class JsonObject {
    private static final JsonObject EMPTY = new JsonObject(Map.of());

    private final Map<String, ? extends @Nullable Object> fields;

    JsonObject(Map<String, ? extends @Nullable Object> fields) {
        this.fields = fields;
    }

    public static JsonObject empty() {
        return EMPTY;
    }

    /**
     * Reads one object.
     *
     * @throws IllegalArgumentException if the text is anything else
     */
    public static JsonObject parse(String text) {
        return JsonSyntax.read(text);
    }

    /**
     * A copy with one more field.
     *
     * @param value a string, number, boolean, {@code JsonObject}, list of those, or null
     */
    public JsonObject with(String name, @Nullable Object value) {
        var copy = new LinkedHashMap<String, @Nullable Object>(fields);
        copy.put(name, JsonSyntax.valueOf(value));
        return new JsonObject(copy);
    }

    /** A copy with one more field, or this object if the value is null. */
    public JsonObject withOptional(String name, @Nullable Object value) {
        return value == null ? this : with(name, value);
    }

    /** A string. Of a large value, {@code {preview, sha256, bytes}}, it is the preview. */
    public Optional<String> text(String name) {
        return asText(fields.get(name));
    }

    public Optional<BigDecimal> decimal(String name) {
        return fields.get(name) instanceof JsonSyntax.Numeral numeral
                ? Optional.of(new BigDecimal(numeral.text()))
                : Optional.empty();
    }

    public Optional<Long> whole(String name) {
        return decimal(name).map(BigDecimal::longValue);
    }

    public Optional<Integer> integer(String name) {
        return decimal(name).map(BigDecimal::intValue);
    }

    public Optional<Boolean> flag(String name) {
        return fields.get(name) instanceof Boolean flag ? Optional.of(flag) : Optional.empty();
    }

    /** A time in RFC 3339. */
    public Optional<Instant> time(String name) {
        try {
            return text(name).map(Instant::parse);
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    public Optional<JsonObject> object(String name) {
        return fields.get(name) instanceof JsonObject object ? Optional.of(object) : Optional.empty();
    }

    /** The objects in an array; none if there is no such array. */
    public List<JsonObject> objects(String name) {
        return items(name)
                .filter(JsonObject.class::isInstance)
                .map(JsonObject.class::cast)
                .toList();
    }

    /** The strings in an array; none if there is no such array. */
    public List<String> texts(String name) {
        return items(name).flatMap(item -> asText(item).stream()).toList();
    }

    /** The fields of this object that are strings, in order. */
    public Map<String, String> textFields() {
        var texts = new LinkedHashMap<String, String>();
        for (String name : fields.keySet()) {
            text(name).ifPresent(text -> texts.put(name, text));
        }
        return Collections.unmodifiableMap(texts);
    }

    /** The JSON, indented. */
    public String toPrettyString() {
        return JsonSyntax.write(this, true);
    }

    /** The JSON, on one line. */
    @Override
    public String toString() {
        return JsonSyntax.write(this, false);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JsonObject object && fields.equals(object.fields);
    }

    @Override
    public int hashCode() {
        return fields.hashCode();
    }

    Map<String, ? extends @Nullable Object> fields() {
        return fields;
    }

    private Stream<?> items(String name) {
        return fields.get(name) instanceof List<?> items ? items.stream() : Stream.empty();
    }

    private static Optional<String> asText(@Nullable Object value) {
        if (value instanceof JsonObject large) {
            return large.text("preview");
        }
        return value instanceof String text ? Optional.of(text) : Optional.empty();
    }
}
