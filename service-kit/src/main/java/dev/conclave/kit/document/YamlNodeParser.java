package dev.conclave.kit.document;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;

/** Parses YAML into nodes, with aliases and merge keys spelled out. */
final class YamlNodeParser {
    /** Aliases can make a small file stand for an enormous one; it may grow by this many characters. */
    private static final long ALIAS_ALLOWANCE = 8 << 20;

    private static final Pattern KEY_AND_NO_BREAK_SPACE = Pattern.compile("(- )?\\w+:\\u00A0");
    private static final String NO_BREAK_SPACE =
            "has a no-break space after a key's colon; type an ordinary space there, or put the text in quotes";

    private final String source;
    private final int maxDepth;
    private long allowance;

    private YamlNodeParser(String source, int maxDepth, long allowance) {
        this.source = source;
        this.maxDepth = maxDepth;
        this.allowance = allowance;
    }

    static Node parse(String text, String source, int maxDepth) {
        var options = new LoaderOptions();
        options.setNestingDepthLimit(maxDepth + 1);
        options.setCodePointLimit(Integer.MAX_VALUE);
        options.setMaxAliasesForCollections(10_000);
        try {
            var documents = new ArrayList<Node>();
            var syntax = new YamlNodeParser(source, maxDepth, 16L * text.length() + ALIAS_ALLOWANCE);
            for (var root : new Yaml(options).composeAll(new StringReader(text))) {
                documents.add(syntax.convert(root, syntax.placeOf(root), 1));
            }
            documents.removeIf(Node.Absent.class::isInstance);
            if (documents.size() > 1) {
                throw documents.get(1).place().fault("a second document starts here; keep one in each file");
            }
            return documents.isEmpty() ? new Node.Absent(new Node.Place(source, 0)) : documents.getFirst();
        } catch (MarkedYAMLException e) {
            // The parser's own message quotes the line, which may hold a secret.
            int line = e.getProblemMark().getLine() + 1;
            throw pastedFault(text, line, source)
                    .orElseGet(() -> new InvalidDocumentException(source, line, explain(e.getProblem())));
        } catch (ReaderException e) {
            int line = (int) text.substring(0, text.indexOf(e.getCodePoint()) + 1)
                    .lines()
                    .count();
            throw new InvalidDocumentException(
                    source, line, "has the control character U+%04X; remove it".formatted(e.getCodePoint()));
        } catch (YAMLException e) {
            String message = String.valueOf(e.getMessage());
            throw new InvalidDocumentException(
                    source, 0, message.contains("Nesting Depth") ? Document.tooDeep(maxDepth) : explain(message));
        }
    }

    /** What came along when the text was copied. The parser stumbles over it on that line or on the next. */
    private static Optional<InvalidDocumentException> pastedFault(String text, int stumbledAt, String source) {
        List<String> lines = text.lines().limit(stumbledAt).map(String::strip).toList();
        for (int number = Math.max(1, lines.size() - 1); number <= lines.size(); number++) {
            String line = lines.get(number - 1);
            String fault = null;
            if (line.startsWith("```")) {
                fault = "is a Markdown code fence; remove the lines with ```";
            } else if (line.startsWith("//")) {
                fault = "is a // comment, which neither JSON nor YAML has; start it with #";
            } else if (KEY_AND_NO_BREAK_SPACE.matcher(line).lookingAt()) {
                fault = NO_BREAK_SPACE;
            }
            if (fault != null) {
                return Optional.of(new InvalidDocumentException(source, number, fault));
            }
        }
        return Optional.empty();
    }

    private static String explain(String problem) {
        if (problem.contains("TAB")) {
            return "is indented with a tab, which YAML forbids; use spaces";
        }
        if (problem.contains("mapping values are not allowed")) {
            return "has ': ' inside a value, or a key that is indented too far; put the value in quotes, or line the key up";
        }
        return "is not valid YAML or JSON: " + problem;
    }

    private Node convert(org.yaml.snakeyaml.nodes.Node node, Node.Place place, int depth) {
        allowance -= 16 + (node instanceof ScalarNode scalar ? scalar.getValue().length() : 0);
        if (allowance < 0) {
            throw place.fault("its aliases expand to too much text; repeat less");
        }
        if (node instanceof ScalarNode scalar) {
            if (scalar.isPlain()
                    && KEY_AND_NO_BREAK_SPACE.matcher(scalar.getValue()).lookingAt()) {
                throw placeOf(node).fault(NO_BREAK_SPACE);
            }
            return scalar.getTag().equals(Tag.NULL)
                    ? new Node.Absent(place)
                    : new Node.Scalar(place, scalar.getValue(), !scalar.isPlain());
        }
        if (depth > maxDepth) {
            throw place.fault(Document.tooDeep(maxDepth));
        }
        if (node instanceof SequenceNode sequence) {
            return new Node.Sequence(
                    place,
                    sequence.getValue().stream()
                            .map(item -> convert(item, placeOf(item), depth + 1))
                            .toList());
        }
        return mapping((MappingNode) node, place, depth);
    }

    private Node mapping(MappingNode mapping, Node.Place place, int depth) {
        var entries = new LinkedHashMap<String, Node>();
        var merged = new ArrayList<Node>();
        for (NodeTuple tuple : mapping.getValue()) {
            Node.Place keyPlace = placeOf(tuple.getKeyNode());
            if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
                throw keyPlace.fault("a key must be text; put a value that starts with { or [ in quotes");
            }
            Node value = convert(tuple.getValueNode(), keyPlace, depth + 1);
            if (key.getTag().equals(Tag.MERGE)) {
                merged.addAll(value instanceof Node.Sequence sequence ? sequence.items() : List.of(value));
            } else if (entries.put(key.getValue(), value) != null) {
                throw keyPlace.fault(Document.twinKey(key.getValue()));
            }
        }
        for (Node base : merged) {
            if (!(base instanceof Node.Mapping inherited)) {
                throw base.place().fault("'<<' merges mappings only");
            }
            inherited.entries().forEach(entries::putIfAbsent);
        }
        return new Node.Mapping(place, entries);
    }

    private Node.Place placeOf(org.yaml.snakeyaml.nodes.Node node) {
        return new Node.Place(source, node.getStartMark().getLine() + 1);
    }
}
