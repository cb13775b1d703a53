package dev.conclave.kit.document;

import dev.conclave.kit.text.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Parses JSON into nodes. YAML's parser would refuse some valid JSON, such as tabs, long keys and {@code \/}. */
final class JsonNodeParser {
    private JsonNodeParser() {}

    /** Empty if the text is not JSON. */
    static Optional<Node> parse(String text, String source, int maxDepth) {
        try (JsonParser parser = Json.MAPPER.createParser(text)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return Optional.empty();
            }
            Node root = read(parser, placeOf(parser, source), 1, maxDepth);
            return parser.nextToken() == null ? Optional.of(root) : Optional.empty();
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    private static Node read(JsonParser parser, Node.Place place, int depth, int maxDepth) {
        JsonToken token = parser.currentToken();
        if (token.isScalarValue()) {
            return token == JsonToken.VALUE_NULL
                    ? new Node.Absent(place)
                    : new Node.Scalar(place, parser.getString(), token == JsonToken.VALUE_STRING);
        }
        if (depth > maxDepth) {
            throw place.fault(Document.tooDeep(maxDepth));
        }
        if (token == JsonToken.START_ARRAY) {
            var items = new ArrayList<Node>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(read(parser, placeOf(parser, place.source()), depth + 1, maxDepth));
            }
            return new Node.Sequence(place, items);
        }
        var entries = new LinkedHashMap<String, Node>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            String key = parser.currentName();
            Node.Place keyPlace = placeOf(parser, place.source());
            parser.nextToken();
            if (entries.put(key, read(parser, keyPlace, depth + 1, maxDepth)) != null) {
                throw keyPlace.fault(Document.twinKey(key));
            }
        }
        return new Node.Mapping(place, entries);
    }

    private static Node.Place placeOf(JsonParser parser, String source) {
        return new Node.Place(source, parser.currentTokenLocation().getLineNr());
    }
}
