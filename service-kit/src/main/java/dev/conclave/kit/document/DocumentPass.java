package dev.conclave.kit.document;

import dev.conclave.kit.text.Texts;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass over a document: the faults so far, and the keys that were asked of each mapping. */
final class DocumentPass {
    /** More would help nobody, and would make the reply to a small document a large one. */
    private static final int MAX_PROBLEMS = 50;

    private static final int MAX_KEY_CHARACTERS = 300;

    private record Asked(Node.Mapping mapping, Set<String> keys) {}

    private final UnaryOperator<String> expand;
    private final Map<String, Problem> problems = new LinkedHashMap<>();
    private final Map<String, Asked> asked = new LinkedHashMap<>();

    /** For each key, the first field that it was looked for in, whether or not the document has that field. */
    private final Map<String, String> homes = new HashMap<>();

    private @Nullable Problem overflow;

    DocumentPass(UnaryOperator<String> expand) {
        this.expand = expand;
    }

    String expand(String text) {
        return expand.apply(text);
    }

    /** Only a field's first fault is kept, since the others follow from the stand-in that its reader was given. */
    void report(Node node, String field, String message) {
        if (problems.size() < MAX_PROBLEMS) {
            problems.putIfAbsent(
                    field, new Problem(node.place().source(), node.place().line(), field, message));
        } else if (!problems.containsKey(field)) {
            overflow = Problem.overflow(node.place().source());
        }
    }

    void asked(String field, Node.Mapping mapping, String key) {
        asked.computeIfAbsent(field, _ -> new Asked(mapping, new LinkedHashSet<>()))
                .keys()
                .add(key);
    }

    void belongs(String key, String field) {
        homes.putIfAbsent(key, field);
    }

    void finish() {
        asked.forEach((field, known) -> known.mapping().entries().forEach((key, node) -> {
            if (overflow == null && !known.keys().contains(key)) {
                report(node, child(field, key), "is not a known key. " + adviceOn(key, field, known.keys()));
            }
        }));
        if (!problems.isEmpty()) {
            throw new InvalidDocumentException(Stream.concat(
                            problems.values().stream()
                                    .sorted(Comparator.comparing(Problem::source)
                                            .thenComparingInt(Problem::line)),
                            Stream.ofNullable(overflow))
                    .toList());
        }
    }

    /** A key that is right one level up or down has most likely been indented wrongly. */
    private String adviceOn(String key, String field, Set<String> known) {
        String home = homes.get(key);
        if (home != null && parentOf(home).equals(field)) {
            return "It belongs under " + home + ".";
        }
        if (home != null && parentOf(field).equals(home)) {
            return "It belongs " + (home.isEmpty() ? "at the top level" : "directly under " + home) + ".";
        }
        return Suggestions.among(key, known);
    }

    private static String parentOf(String field) {
        return field.substring(0, Math.max(0, field.lastIndexOf('.')));
    }

    static String child(String field, String key) {
        return (field.isEmpty() ? "" : field + ".") + Texts.shorten(key, MAX_KEY_CHARACTERS);
    }
}
