package dev.conclave.kit.document;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A parsed YAML or JSON document. It is immutable, and can be read any number of times. */
public final class Document {
    private final Node root;

    private Document(Node root) {
        this.root = root;
    }

    /**
     * Parses text, which {@link TextDecoder} makes from a file's bytes.
     *
     * @param source what to call the document in a message
     * @throws InvalidDocumentException if it is neither YAML nor JSON
     */
    public static Document parse(String text, String source, int maxDepth) {
        return new Document(JsonNodeParser.parse(text, source, maxDepth)
                .orElseGet(() -> YamlNodeParser.parse(text, source, maxDepth)));
    }

    /**
     * Gives the root to the reader. A key that the reader did not ask for is a fault.
     *
     * @throws InvalidDocumentException with every fault that the reader met
     */
    public <T> T read(Function<Value, T> reader) {
        return read(UnaryOperator.identity(), reader);
    }

    /**
     * The same, with each scalar passed through a function when it is read.
     *
     * @param expand may throw {@link IllegalArgumentException}, whose message becomes the field's fault
     */
    public <T> T read(UnaryOperator<String> expand, Function<Value, T> reader) {
        var reading = new DocumentPass(expand);
        T result = reader.apply(new Value(root, "", reading));
        reading.finish();
        return result;
    }

    /** This document laid over a base: mappings are merged key by key, and any other value replaces the base's. */
    public Document over(Document base) {
        return new Document(merge(base.root, root));
    }

    /** This document without the top-level keys that fail the test. */
    public Document only(Predicate<String> keys) {
        if (!(root instanceof Node.Mapping mapping)) {
            return this;
        }
        var kept = new LinkedHashMap<>(mapping.entries());
        kept.keySet().removeIf(keys.negate());
        return new Document(new Node.Mapping(mapping.place(), kept));
    }

    /** Text that reads as this document does, with its aliases spelled out. It is JSON wherever JSON can say the same. */
    public String toText() {
        var text = new StringBuilder();
        write(root, text);
        return text.toString();
    }

    private static void write(Node node, StringBuilder out) {
        String separator = "";
        switch (node) {
            case Node.Absent _ -> out.append("null");
            case Node.Scalar scalar ->
                out.append(
                        !scalar.quoted() && Value.isLiteral(scalar.text())
                                ? scalar.text()
                                : Json.MAPPER.writeValueAsString(scalar.text()));
            case Node.Sequence sequence -> {
                out.append('[');
                for (Node item : sequence.items()) {
                    write(item, out.append(separator));
                    separator = ", ";
                }
                out.append(']');
            }
            case Node.Mapping mapping -> {
                out.append('{');
                for (Map.Entry<String, Node> entry : mapping.entries().entrySet()) {
                    out.append(separator)
                            .append(Json.MAPPER.writeValueAsString(entry.getKey()))
                            .append(": ");
                    write(entry.getValue(), out);
                    separator = ", ";
                }
                out.append('}');
            }
        }
    }

    private static Node merge(Node base, Node top) {
        if (base instanceof Node.Mapping lower && top instanceof Node.Mapping upper) {
            var entries = new LinkedHashMap<>(lower.entries());
            upper.entries().forEach((key, value) -> entries.merge(key, value, Document::merge));
            return new Node.Mapping(upper.place(), entries);
        }
        return top instanceof Node.Absent ? base : top;
    }

    static String tooDeep(int maxDepth) {
        return "is nested deeper than the limit of " + maxDepth + " levels (limits.request_depth); flatten it";
    }

    static String twinKey(String key) {
        return "the key '" + Texts.shorten(key, 60) + "' is given twice; remove one";
    }

    /** The value of a top-level key, which may be absent. */
    public Document part(String key) {
        Node value = root instanceof Node.Mapping mapping ? mapping.entries().get(key) : null;
        return new Document(value == null ? new Node.Absent(root.place()) : value);
    }

    public boolean has(String key) {
        return !(part(key).root instanceof Node.Absent);
    }

    /** None unless it is a list. */
    public List<Document> items() {
        return root instanceof Node.Sequence sequence
                ? sequence.items().stream().map(Document::new).toList()
                : List.of();
    }

    /** Empty unless it is a scalar. */
    public Optional<String> text() {
        return root instanceof Node.Scalar scalar ? Optional.of(scalar.text()) : Optional.empty();
    }

    public Document without(String... keys) {
        return only(key -> !List.of(keys).contains(key));
    }

    /** This document with a top-level key set. */
    public Document with(String key, Document value) {
        return with(key, value.root);
    }

    public Document with(String key, String text) {
        return with(key, new Node.Scalar(root.place(), text, true));
    }

    public Document with(String key, List<Document> items) {
        return with(
                key,
                new Node.Sequence(
                        part(key).root.place(),
                        items.stream().map(item -> item.root).toList()));
    }

    private Document with(String key, Node value) {
        var entries = new LinkedHashMap<>(root instanceof Node.Mapping mapping ? mapping.entries() : Map.of());
        entries.put(key, value);
        return new Document(new Node.Mapping(root.place(), entries));
    }

    /** For a text that the user does not have at hand, so that its faults name no line. */
    public Document withoutLines() {
        return new Document(withoutLines(root));
    }

    private static Node withoutLines(Node node) {
        var place = new Node.Place(node.place().source(), 0);
        return switch (node) {
            case Node.Absent _ -> new Node.Absent(place);
            case Node.Scalar scalar -> new Node.Scalar(place, scalar.text(), scalar.quoted());
            case Node.Sequence sequence ->
                new Node.Sequence(
                        place,
                        sequence.items().stream().map(Document::withoutLines).toList());
            case Node.Mapping mapping -> {
                var entries = new LinkedHashMap<>(mapping.entries());
                entries.replaceAll((_, value) -> withoutLines(value));
                yield new Node.Mapping(place, entries);
            }
        };
    }
}
