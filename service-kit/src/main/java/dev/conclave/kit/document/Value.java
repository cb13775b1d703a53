package dev.conclave.kit.document;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * One place in a document, which may be absent. No method throws: a wrong value is reported and a stand-in returned,
 * so that a reader goes on and the user sees every fault at once.
 */
public final class Value {
    private static final Pattern JSON_NUMBER =
            Pattern.compile("-?(0|[1-9][0-9]{0,99})(\\.[0-9]{1,100})?([eE][+-]?[0-9]{1,3})?");
    private static final Pattern DECIMAL =
            Pattern.compile("[+-]?([0-9]{1,30}\\.?|[0-9]{0,30}\\.[0-9]{1,30})([eE][+-]?[0-9]{1,2})?");

    private final Node node;
    private final String field;
    private final DocumentPass reading;

    Value(Node node, String field, DocumentPass reading) {
        this.node = node;
        this.field = field;
        this.reading = reading;
    }

    /** False for a key that is missing, empty or null. */
    public boolean isPresent() {
        return !(node instanceof Node.Absent);
    }

    /** For a key that may be a list or something else. */
    public boolean isList() {
        return node instanceof Node.Sequence;
    }

    /** For a key that may be a mapping or something else. */
    public boolean isMapping() {
        return node instanceof Node.Mapping;
    }

    /** The name of the document that this value was written in. */
    public String source() {
        return node.place().source();
    }

    /** Reports a fault here. The message follows the field's name, as in "is empty; say what to do". */
    public void problem(String message) {
        reading.report(node, field, message);
    }

    /** The value of a key. Asking makes the key known, so ask for every key, also those that go unused. */
    public Value get(String key) {
        Node child = null;
        reading.belongs(key, field);
        if (node instanceof Node.Mapping mapping) {
            reading.asked(field, mapping, key);
            child = mapping.entries().get(key);
        } else if (isPresent()) {
            problem("must be a mapping, with lines such as '" + key + ": ...'");
        }
        return new Value(
                child == null ? new Node.Absent(node.place()) : child, DocumentPass.child(field, key), reading);
    }

    /** The entries of a mapping whose keys the user chooses, in order. None when absent. */
    public Map<String, Value> entries() {
        var entries = new LinkedHashMap<String, Value>();
        if (node instanceof Node.Mapping mapping) {
            mapping.entries()
                    .forEach((key, child) ->
                            entries.put(key, new Value(child, DocumentPass.child(field, key), reading)));
        } else if (isPresent()) {
            problem("must be a mapping, such as {name: value}");
        }
        return entries;
    }

    /** The items of a list. None when absent. */
    public List<Value> list() {
        if (node instanceof Node.Sequence sequence) {
            return IntStream.range(0, sequence.items().size())
                    .mapToObj(i -> new Value(sequence.items().get(i), field + "[" + i + "]", reading))
                    .toList();
        }
        if (isPresent()) {
            problem("must be a list, such as [first, second]");
        }
        return List.of();
    }

    /** The text exactly as written, also where YAML would see a number or a truth value. */
    public @Nullable String textOrNull() {
        if (node instanceof Node.Scalar scalar) {
            try {
                return reading.expand(scalar.text());
            } catch (IllegalArgumentException e) {
                problem(String.valueOf(e.getMessage()));
            }
        } else if (isPresent()) {
            problem("must be text; put it in quotes");
        }
        return null;
    }

    public String text(String fallback) {
        return Objects.requireNonNullElse(textOrNull(), fallback);
    }

    /** Text that must be given. */
    public String text() {
        if (!isPresent()) {
            problem("is required; give it a value");
        }
        return text("");
    }

    public List<String> texts() {
        return list().stream().map(Value::text).toList();
    }

    /** A mapping of names to text, in order. */
    public Map<String, String> textMap() {
        var texts = new LinkedHashMap<String, String>();
        entries().forEach((key, value) -> texts.put(key, value.text("")));
        return texts;
    }

    /** The text as the parser reads it. The message of its {@link IllegalArgumentException} becomes the fault. */
    public <T> Optional<T> parse(Function<String, T> parser) {
        try {
            return Optional.ofNullable(textOrNull()).map(parser);
        } catch (IllegalArgumentException e) {
            problem(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    public Optional<String> oneOf(Collection<String> choices) {
        return parse(text -> {
            if (!choices.contains(text)) {
                throw new IllegalArgumentException(quote(text) + " is not known. " + Suggestions.among(text, choices));
            }
            return text;
        });
    }

    public boolean flag(boolean fallback) {
        return parse(text -> switch (text.toLowerCase(Locale.ROOT)) {
                    case "true", "yes", "on" -> true;
                    case "false", "no", "off" -> false;
                    default -> throw new IllegalArgumentException("must be true or false, not " + quote(text));
                })
                .orElse(fallback);
    }

    /** A number from min to max, both included. */
    public Optional<BigDecimal> decimal(BigDecimal min, BigDecimal max) {
        return number("a number", min, max, _ -> true);
    }

    /** A whole number from min to max, both included. */
    public Optional<Long> whole(long min, long max) {
        return number(
                        "a whole number",
                        BigDecimal.valueOf(min),
                        BigDecimal.valueOf(max),
                        n -> n.stripTrailingZeros().scale() <= 0)
                .map(BigDecimal::longValueExact);
    }

    public Optional<Integer> integer(int min, int max) {
        return whole(min, max).map(Long::intValue);
    }

    /** Any value as JSON, by the rules of YAML 1.2: {@code no} and {@code 007} stay text. */
    public JsonNode json() {
        JsonNodeFactory json = Json.MAPPER.getNodeFactory();
        return switch (node) {
            case Node.Absent _ -> json.nullNode();
            case Node.Sequence _ ->
                json.arrayNode().addAll(list().stream().map(Value::json).toList());
            case Node.Mapping _ -> {
                ObjectNode object = json.objectNode();
                entries().forEach((key, value) -> object.set(key, value.json()));
                yield object;
            }
            case Node.Scalar scalar -> {
                String text = text("");
                yield isLiteral(text) && !scalar.quoted()
                        ? Json.MAPPER.readTree(text.toLowerCase(Locale.ROOT))
                        : json.stringNode(text);
            }
        };
    }

    /** Whether the text, with no quotes around it, is a truth value or a number. */
    static boolean isLiteral(String text) {
        return text.equalsIgnoreCase("true")
                || text.equalsIgnoreCase("false")
                || JSON_NUMBER.matcher(text).matches();
    }

    private Optional<BigDecimal> number(String kind, BigDecimal min, BigDecimal max, Predicate<BigDecimal> test) {
        return parse(text -> Optional.of(text.strip())
                .filter(DECIMAL.asMatchPredicate())
                .map(BigDecimal::new)
                .filter(test.and(n -> n.compareTo(min) >= 0 && n.compareTo(max) <= 0))
                .orElseThrow(() -> new IllegalArgumentException("must be %s from %s to %s, not %s"
                        .formatted(kind, min.toPlainString(), max.toPlainString(), quote(text)))));
    }

    private static String quote(String text) {
        return "'" + Texts.shorten(text, 60) + "'";
    }
}
