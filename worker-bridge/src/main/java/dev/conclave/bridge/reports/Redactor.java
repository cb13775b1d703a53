package dev.conclave.bridge.reports;

import dev.conclave.bridge.frames.ViolationException;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Replaces text that has the shape of a well-known kind of secret. */
final class Redactor {
    static final String MARK = "[REDACTED]";

    private static final int DEEPEST = 300;

    /** Not within a word, though an escaped line break or a colour code may come just before. */
    private static final String WORD_START = "(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt])|(?<=[\\[;]\\d{1,2}m))";

    private record Shape(String prefix, Pattern pattern) {
        static Shape of(String prefix, String rest) {
            return new Shape(prefix, Pattern.compile(WORD_START + Pattern.quote(prefix) + rest));
        }
    }

    private static final List<Shape> SHAPES = List.of(
            new Shape(
                    "-----BEGIN ",
                    Pattern.compile("-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[A-Za-z0-9+/=\\s\\\\]*+"
                            + "(?:-----END [A-Z ]{0,32}-----)?")),
            Shape.of("sk-", "(?:(?:ant|proj|svcacct|admin|or)-[\\w-]{20,}+|[A-Za-z0-9]{20,}+)"),
            Shape.of("conclave_", "[0-9a-f]{64}"),
            Shape.of("ghp_", "[A-Za-z0-9]{20,}+"),
            Shape.of("gho_", "[A-Za-z0-9]{20,}+"),
            Shape.of("ghu_", "[A-Za-z0-9]{20,}+"),
            Shape.of("ghs_", "[A-Za-z0-9]{20,}+"),
            Shape.of("ghr_", "[A-Za-z0-9]{20,}+"),
            Shape.of("github_pat_", "\\w{20,}+"),
            Shape.of("glpat-", "[\\w-]{20,}+"),
            Shape.of("AKIA", "[A-Z0-9]{16}\\b"),
            Shape.of("ASIA", "[A-Z0-9]{16}\\b"),
            Shape.of("AIza", "[\\w-]{35,}+"),
            Shape.of("xox", "[abprs]-[A-Za-z0-9-]{10,}+"),
            Shape.of("sk_live_", "[A-Za-z0-9]{16,}+"),
            Shape.of("rk_live_", "[A-Za-z0-9]{16,}+"),
            Shape.of("npm_", "[A-Za-z0-9]{36,}+"),
            Shape.of("pypi-AgE", "[\\w-]{30,}+"),
            Shape.of("hf_", "[A-Za-z0-9]{30,}+"),
            // The first part is bounded: tried from each of many starts in one long word, it would take quadratic time.
            Shape.of("eyJ", "[\\w-]{8,256}+\\.eyJ[\\w-]{8,}+\\.[\\w-]*+"));

    private Redactor() {}

    static String redact(String text) {
        String result = text;
        for (Shape shape : SHAPES) {
            if (result.contains(shape.prefix())) {
                result = shape.pattern().matcher(result).replaceAll(MARK);
            }
        }
        return result;
    }

    /** Redacts the strings of one JSON value, which stays valid. It streams, since a tree could be far larger. */
    static String redactJson(String json) {
        var text = new StringWriter();
        try (JsonParser parser = Json.MAPPER.createParser(json);
                JsonGenerator generator = Json.MAPPER.createGenerator(text)) {
            do {
                copy(parser, generator);
            } while (!parser.streamReadContext().inRoot());
            if (parser.nextToken() != null) {
                throw new ViolationException("A field that must be JSON has more than one value");
            }
        } catch (JacksonException | NumberFormatException e) {
            throw new ViolationException("A field that must be JSON is not");
        }
        return text.toString();
    }

    private static void copy(JsonParser parser, JsonGenerator generator) {
        JsonToken token = parser.nextToken();
        if (token == null || parser.streamReadContext().getNestingDepth() > DEEPEST) {
            throw new ViolationException("A field that must be JSON is empty, or nested too deeply");
        }
        switch (token) {
            case PROPERTY_NAME -> generator.writeName(Texts.clean(redact(parser.currentName())));
            case VALUE_STRING -> generator.writeString(Texts.clean(redact(parser.getString())));
            default -> generator.copyCurrentEventExact(parser);
        }
    }
}
