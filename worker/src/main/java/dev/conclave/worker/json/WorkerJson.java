package dev.conclave.worker.json;

import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/** Reads and writes values that are a {@link JsonFields}, a list, a string, a decimal, a boolean or {@link #NULL}. */
public final class WorkerJson {
    /** JSON's own null. */
    public static final Object NULL = Literal.NULL;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNestingDepth(300)
                    .build())
            .build();

    private enum Literal {
        NULL
    }

    /** A value within a longer text, and the index just after it. */
    public record Found(Object value, int end) {}

    private WorkerJson() {}

    /** Sets the parser and the generator up, which takes some 15 ms that a waiting worker has to spare. */
    public static void warmUp() {
        parse("{\"a\": [1, \"\\n\", true]}").ifPresent(value -> {
            var _ = write(value);
        });
    }

    /** The value, if the whole text is exactly one. */
    public static Optional<Object> parse(String text) {
        try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), text)) {
            if (parser.nextToken() == null) {
                return Optional.empty();
            }
            Object value = read(parser);
            return parser.nextToken() == null ? Optional.of(value) : Optional.empty();
        } catch (JacksonException | NumberFormatException e) {
            return Optional.empty();
        }
    }

    /** The object or array that opens at that index, whatever follows it. */
    public static Optional<Found> parseAt(char[] text, int start) {
        try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), text, start, text.length - start)) {
            parser.nextToken();
            Object value = read(parser);
            return Optional.of(
                    new Found(value, start + (int) parser.currentLocation().getCharOffset()));
        } catch (JacksonException | NumberFormatException e) {
            return Optional.empty();
        }
    }

    public static String write(Object value) {
        var text = new StringWriter();
        try (JsonGenerator generator = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
            write(generator, value);
        }
        return text.toString();
    }

    /** A string as it is, and any other value as JSON. */
    public static String asText(Object value) {
        return value instanceof String text ? text : write(value);
    }

    private static Object read(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                var members = new LinkedHashMap<String, Object>();
                while (parser.nextToken() != JsonToken.END_OBJECT) {
                    String name = parser.currentName();
                    parser.nextToken();
                    members.put(name, read(parser));
                }
                yield new JsonFields(members);
            }
            case START_ARRAY -> {
                var items = new ArrayList<Object>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(read(parser));
                }
                yield items;
            }
            case VALUE_STRING -> parser.getString();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.getDecimalValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> NULL;
        };
    }

    @SuppressWarnings("IfChainToSwitch") // A switch on types generates a class at run time, which the AOT cache omits.
    private static void write(JsonGenerator generator, Object value) {
        if (value instanceof JsonFields object) {
            generator.writeStartObject();
            for (Map.Entry<String, Object> member : object.members().entrySet()) {
                generator.writeName(member.getKey());
                write(generator, member.getValue());
            }
            generator.writeEndObject();
        } else if (value instanceof List<?> items) {
            generator.writeStartArray();
            for (Object item : items) {
                write(generator, item);
            }
            generator.writeEndArray();
        } else if (value instanceof String text) {
            generator.writeString(text);
        } else if (value instanceof BigDecimal number) {
            generator.writeNumber(number);
        } else if (value instanceof Boolean flag) {
            generator.writeBoolean(flag);
        } else {
            generator.writeNull();
        }
    }
}
