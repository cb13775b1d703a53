package dev.conclave.cli.runfile;

import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Writes a changed run file so that every key stays on its line, and the server's faults still point at the user's own
 * file. What has changed is written as JSON, which is YAML too. A library's writer would move the lines.
 */
final class RunFileWriter {
    /** What the server reads differently when it is in quotes. */
    private static final Pattern LITERAL =
            Pattern.compile("(?i)true|false|-?(0|[1-9][0-9]*)(\\.[0-9]+)?(e[+-]?[0-9]+)?");

    /** Past the most that a server can be set to take. An alias that refers to itself has no end. */
    private static final int MAX_DEPTH = 300;

    private final StringBuilder out = new StringBuilder();
    private int line;

    private RunFileWriter() {}

    /** @throws YAMLException if its aliases expand without bound */
    static String whole(MappingNode root) {
        var writer = new RunFileWriter();
        writer.value(root, 0);
        return writer.out.toString();
    }

    /** Keeps the text and the comments of each top-level key that has not changed, where the file's form allows. */
    static String changes(String text, MappingNode original, MappingNode changed) {
        if (!hasSeparateEntries(original)) {
            return whole(changed);
        }
        var writer = new RunFileWriter();
        List<NodeTuple> entries = original.getValue();
        writer.out.append(text, 0, offsetOf(original.getStartMark(), text));
        int start = writer.out.length();
        for (int i = 0; i < entries.size(); i++) {
            NodeTuple entry = entries.get(i);
            Mark from = entry.getKeyNode().getStartMark();
            Mark to = i + 1 < entries.size() ? entries.get(i + 1).getKeyNode().getStartMark() : original.getEndMark();
            int end = text.offsetByCodePoints(start, to.getIndex() - from.getIndex());
            if (changed.getValue().contains(entry)) {
                writer.out.append(text, start, end);
            } else {
                writer.line = from.getLine();
                changed.getValue().stream()
                        .filter(now -> now.getKeyNode().equals(entry.getKeyNode()))
                        .forEach(now -> writer.entry(now, 1));
                writer.moveTo(to);
            }
            start = end;
        }
        for (NodeTuple added : changed.getValue()) {
            if (added.getKeyNode().getStartMark() == null) {
                writer.startLine(original.getStartMark().getColumn());
                writer.entry(added, 1);
            }
        }
        return writer.out.toString();
    }

    /** Whether each top-level entry starts a line of its own, and none can refer to another. */
    private static boolean hasSeparateEntries(MappingNode root) {
        return root.getFlowStyle() == FlowStyle.BLOCK
                && !hasAnchor(root)
                && root.getValue().stream()
                        .map(entry -> entry.getKeyNode().getStartMark())
                        .allMatch(key -> key.getColumn() == root.getStartMark().getColumn());
    }

    private static boolean hasAnchor(Node node) {
        return node.getAnchor() != null
                || (node instanceof SequenceNode list
                        && list.getValue().stream().anyMatch(RunFileWriter::hasAnchor))
                || (node instanceof MappingNode mapping
                        && (mapping.isMerged()
                                || mapping.getValue().stream()
                                        .anyMatch(entry ->
                                                hasAnchor(entry.getKeyNode()) || hasAnchor(entry.getValueNode()))));
    }

    private static int offsetOf(Mark mark, String text) {
        return text.offsetByCodePoints(0, mark.getIndex());
    }

    private void value(Node node, int depth) {
        if (depth > MAX_DEPTH || out.length() > InputFile.MAX_BYTES) {
            throw new YAMLException("its aliases expand to too much text");
        }
        String separator = "";
        switch (node) {
            case MappingNode mapping -> {
                out.append('{');
                for (NodeTuple entry : mapping.getValue()) {
                    out.append(separator);
                    moveTo(entry.getKeyNode().getStartMark());
                    entry(entry, depth + 1);
                    separator = ",";
                }
                out.append('}');
            }
            case SequenceNode list -> {
                out.append('[');
                for (Node item : list.getValue()) {
                    out.append(separator);
                    moveTo(item.getStartMark());
                    value(item, depth + 1);
                    separator = ",";
                }
                out.append(']');
            }
            case ScalarNode scalar when scalar.getTag().equals(Tag.NULL) -> out.append("null");
            case ScalarNode scalar
            when scalar.isPlain() && LITERAL.matcher(scalar.getValue()).matches() -> out.append(scalar.getValue());
            case ScalarNode scalar ->
                out.append('"').append(escaped(scalar.getValue())).append('"');
            default -> throw new YAMLException("it has a node of the kind " + node.getNodeId());
        }
    }

    private void entry(NodeTuple entry, int depth) {
        if (!(entry.getKeyNode() instanceof ScalarNode key)) {
            throw new YAMLException("a key must be text");
        }
        out.append('"').append(escaped(key.getValue())).append("\": ");
        value(entry.getValueNode(), depth);
    }

    /** A node that is new has no mark, and one that an alias repeats has an earlier one. */
    private void moveTo(@Nullable Mark mark) {
        if (mark != null && mark.getLine() > line) {
            out.repeat('\n', mark.getLine() - line).repeat(' ', mark.getColumn());
            line = mark.getLine();
        }
    }

    private void startLine(int column) {
        if (out.isEmpty() || out.charAt(out.length() - 1) != '\n') {
            out.append('\n');
        }
        out.repeat(' ', column);
    }

    private static String escaped(String text) {
        return escapedForYaml(text.replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\n", "\\n")
                .replace("\t", "\\t"));
    }

    /** Escapes each character that YAML forbids or takes for a line break, but for the line feed and the tab. */
    static String escapedForYaml(String text) {
        var safe = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            boolean special = (Character.isISOControl(c) && c != '\n' && c != '\t')
                    || Character.getType(c) == Character.SURROGATE
                    || "\u2028\u2029\uFFFE\uFFFF".indexOf(c) >= 0;
            if (special) {
                safe.append("\\u").append(HexFormat.of().toHexDigits((char) c));
            } else {
                safe.appendCodePoint(c);
            }
        });
        return safe.toString();
    }
}
