package dev.conclave.kit.blobs;

import dev.conclave.kit.text.Json;
import dev.conclave.schemas.LargeValue;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A record as ordinary JSON: no union wrappers, no null fields, and times in RFC 3339. A field whose schema has the
 * property {@code json} is text only for Avro's sake, and is shown as the number or the JSON that it holds.
 */
public final class PlainJson {
    private static final JsonNodeFactory NODES = Json.MAPPER.getNodeFactory();
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private interface LargeForm {
        JsonNode of(LargeValue value, boolean holdsJson);
    }

    private PlainJson() {}

    /** With each large value as {@code {preview, sha256, bytes}}. */
    public static ObjectNode of(IndexedRecord record) {
        return object(record, (large, _) -> of(large));
    }

    /**
     * A tree that is only for writing out. Its large values stay in the blob store until then, and are never in memory.
     * That the store has them is checked now, while a reply can still be an error.
     */
    public static ObjectNode streamed(IndexedRecord record, LargeValues values) {
        return object(record, (large, holdsJson) -> {
            values.requireStored(large);
            return NODES.pojoNode(new StreamedValue(values, large, holdsJson));
        });
    }

    /** A time as every route and event shows it: in UTC, to the millisecond. */
    public static String time(Instant time) {
        return TIME.format(time);
    }

    private static ObjectNode object(IndexedRecord record, LargeForm large) {
        ObjectNode object = NODES.objectNode();
        for (Schema.Field field : record.getSchema().getFields()) {
            Object value = record.get(field.pos());
            if (value != null) {
                object.set(field.name(), node(value, field.getProp("json") != null, large));
            }
        }
        return object;
    }

    private static JsonNode node(Object value, boolean holdsJson, LargeForm large) {
        return switch (value) {
            case LargeValue reference -> large.of(reference, holdsJson);
            case CharSequence text -> text(text.toString(), holdsJson);
            case Instant time -> NODES.stringNode(time(time));
            case IndexedRecord record -> object(record, large);
            case List<?> items ->
                NODES.arrayNode()
                        .addAll(items.stream()
                                .map(item -> node(item, holdsJson, large))
                                .toList());
            case Map<?, ?> entries -> {
                ObjectNode object = NODES.objectNode();
                entries.forEach((key, item) -> object.set(key.toString(), node(item, holdsJson, large)));
                yield object;
            }
            case Boolean flag -> NODES.booleanNode(flag);
            case Integer number -> NODES.numberNode(number);
            case Long number -> NODES.numberNode(number);
            case Double number -> NODES.numberNode(number);
            case Object other -> throw new IllegalArgumentException("No JSON form for " + other.getClass());
        };
    }

    private static JsonNode text(String text, boolean holdsJson) {
        return holdsJson ? parsed(text) : NODES.stringNode(text);
    }

    private static JsonNode parsed(String text) {
        try {
            JsonNode node = Json.MAPPER.readTree(text);
            return node.isMissingNode() ? NODES.stringNode(text) : node;
        } catch (JacksonException e) {
            return NODES.stringNode(text);
        }
    }
}
