package dev.conclave.worker.json;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON object from a source that is not trusted: a member of the wrong type reads as an absent one. */
public record JsonFields(Map<String, Object> members) {
    public static final JsonFields EMPTY = new JsonFields(Map.of());

    /** The value if it is an object, and otherwise an empty one. */
    public static JsonFields of(@Nullable Object value) {
        return value instanceof JsonFields object ? object : EMPTY;
    }

    /** The member, unless it is absent or null. */
    public @Nullable Object get(String name) {
        Object value = members.get(name);
        return WorkerJson.NULL.equals(value) ? null : value;
    }

    public @Nullable String text(String name) {
        return get(name) instanceof String text ? text : null;
    }

    public String text(String name, String otherwise) {
        return get(name) instanceof String text ? text : otherwise;
    }

    public @Nullable BigDecimal number(String name) {
        return get(name) instanceof BigDecimal number ? number : null;
    }

    /** The nearest integer. It goes through a double, since an exponent in the billions would stall a decimal. */
    public @Nullable Integer integer(String name) {
        BigDecimal number = number(name);
        return number == null ? null : (int) Math.rint(number.doubleValue());
    }

    public boolean isTrue(String name) {
        return get(name) instanceof Boolean flag && flag;
    }

    public JsonFields object(String name) {
        return of(get(name));
    }

    public List<?> list(String name) {
        return get(name) instanceof List<?> items ? items : List.of();
    }

    /** A copy with one more member, or this object if the value is null. */
    public JsonFields with(String name, @Nullable Object value) {
        if (value == null) {
            return this;
        }
        var copy = new LinkedHashMap<>(members);
        copy.put(name, value);
        return new JsonFields(copy);
    }
}
