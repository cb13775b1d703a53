package dev.conclave.client;

import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;

/** Reads and writes a {@link JsonObject} with Jackson's streaming API, which starts far sooner than its mapper. */
final class JsonSyntax {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** A number as it was written, so that money never passes through floating point. */
    record Numeral(String text) {}

    private JsonSyntax() {}

    static JsonObject read(String text) {
        try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), text)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                JsonObject object = readObject(parser);
                if (parser.nextToken() == null) {
                    return object;
                }
            }
            throw new IllegalArgumentException("Expected one JSON object");
        } catch (JacksonException e) {
            throw new IllegalArgumentException("Not JSON: " + e.getOriginalMessage(), e);
        }
    }

    static String write(JsonObject object, boolean indented) {
        var text = new StringWriter();
        try (JsonGenerator out =
                FACTORY.createGenerator(indented ? new Indented() : ObjectWriteContext.empty(), text)) {
            writeValue(object, out);
        }
        return text.toString();
    }

    /** The form in which a {@link JsonObject} holds a caller's value. */
    static @Nullable Object valueOf(@Nullable Object value) {
        if (value == null || value instanceof String || value instanceof Boolean || value instanceof JsonObject) {
            return value;
        }
        if (value instanceof Number number) {
            return new Numeral(new BigDecimal(number.toString()).toString());
        }
        if (value instanceof List<?> items) {
            var values = new ArrayList<@Nullable Object>();
            for (Object item : items) {
                values.add(valueOf(item));
            }
            return values;
        }
        throw new IllegalArgumentException("No JSON form for " + value.getClass());
    }

    private static JsonObject readObject(JsonParser parser) {
        var fields = new LinkedHashMap<String, @Nullable Object>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            parser.nextToken();
            fields.put(name, readValue(parser));
        }
        return new JsonObject(fields);
    }

    private static @Nullable Object readValue(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> readObject(parser);
            case START_ARRAY -> {
                var items = new ArrayList<@Nullable Object>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(readValue(parser));
                }
                yield items;
            }
            case VALUE_STRING -> parser.getString();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Numeral(parser.getString());
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> null;
        };
    }

    private static void writeValue(@Nullable Object value, JsonGenerator out) {
        switch (value) {
            case JsonObject object -> {
                out.writeStartObject();
                for (String name : object.fields().keySet()) {
                    out.writeName(name);
                    writeValue(object.fields().get(name), out);
                }
                out.writeEndObject();
            }
            case List<?> items -> {
                out.writeStartArray();
                for (Object item : items) {
                    writeValue(item, out);
                }
                out.writeEndArray();
            }
            case String text -> out.writeString(text);
            case Numeral numeral -> out.writeNumber(numeral.text());
            case Boolean flag -> out.writeBoolean(flag);
            case null, default -> out.writeNull();
        }
    }

    private static final class Indented extends ObjectWriteContext.Base {
        @Override
        public PrettyPrinter getPrettyPrinter() {
            Separators separators = Separators.createDefaultInstance()
                    .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                    .withObjectEmptySeparator("")
                    .withArrayEmptySeparator("");
            return new DefaultPrettyPrinter(separators).withArrayIndenter(new DefaultIndenter());
        }
    }
}
