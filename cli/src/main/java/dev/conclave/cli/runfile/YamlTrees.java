package dev.conclave.cli.runfile;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Finds and replaces values in a tree of YAML nodes, by a field such as {@code agents[0].model}. No node is ever
 * changed, since an alias may share it: a replacement copies the nodes above it and keeps all others.
 */
final class YamlTrees {
    /** A field leads through a value that is no mapping. */
    static final class ShapeException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final int line;

        ShapeException(Node found) {
            line = found.getStartMark() == null ? 0 : found.getStartMark().getLine() + 1;
        }

        int line() {
            return line;
        }
    }

    private YamlTrees() {}

    /** Empty for a value that is missing or null. */
    static Optional<Node> find(Node root, String field) {
        Optional<Node> node = Optional.of(root);
        for (String step : stepsOf(field)) {
            node = node.flatMap(parent -> child(parent, step));
        }
        return node.filter(found -> !found.getTag().equals(Tag.NULL));
    }

    /** A null value removes the key. */
    static MappingNode with(MappingNode root, String field, @Nullable Node value) {
        return (MappingNode) with(root, stepsOf(field), value);
    }

    /** The node for a string, a number, a truth value, or a list or map of those. */
    static Node nodeOf(Object value) {
        return switch (value) {
            case String text -> new ScalarNode(Tag.STR, text, null, null, ScalarStyle.DOUBLE_QUOTED);
            case List<?> items -> sequence(items.stream().map(YamlTrees::nodeOf).toList());
            case Map<?, ?> entries ->
                mapping(entries.entrySet().stream()
                        .map(entry -> new NodeTuple(nodeOf(entry.getKey()), nodeOf(entry.getValue())))
                        .toList());
            default -> new ScalarNode(Tag.STR, value.toString(), null, null, ScalarStyle.PLAIN);
        };
    }

    static MappingNode mapping(List<NodeTuple> entries) {
        return new MappingNode(Tag.MAP, entries, FlowStyle.FLOW);
    }

    private static Node with(Node parent, List<String> steps, @Nullable Node value) {
        String step = steps.getFirst();
        Node child = steps.size() == 1
                ? value
                : with(
                        child(parent, step)
                                .filter(found -> !found.getTag().equals(Tag.NULL))
                                .orElse(mapping(List.of())),
                        steps.subList(1, steps.size()),
                        value);
        if (parent instanceof SequenceNode list && isIndex(step)) {
            var items = new ArrayList<>(list.getValue());
            items.set(indexOf(step), child);
            return sequence(items);
        }
        if (!(parent instanceof MappingNode mapping)) {
            throw new ShapeException(parent);
        }
        var entries = new ArrayList<>(mapping.getValue());
        if (child == null) {
            entries.removeIf(entry -> hasKey(entry, step));
        } else if (entries.stream().anyMatch(entry -> hasKey(entry, step))) {
            entries.replaceAll(entry -> hasKey(entry, step) ? new NodeTuple(entry.getKeyNode(), child) : entry);
        } else {
            entries.add(new NodeTuple(nodeOf(step), child));
        }
        return new MappingNode(Tag.MAP, true, entries, mapping.getStartMark(), mapping.getEndMark(), FlowStyle.FLOW);
    }

    private static Optional<Node> child(Node parent, String step) {
        return switch (parent) {
            case SequenceNode list
            when isIndex(step) -> list.getValue().stream().skip(indexOf(step)).findFirst();
            case MappingNode mapping ->
                mapping.getValue().stream()
                        .filter(entry -> hasKey(entry, step))
                        .map(NodeTuple::getValueNode)
                        .findFirst();
            default -> Optional.empty();
        };
    }

    private static SequenceNode sequence(List<Node> items) {
        return new SequenceNode(Tag.SEQ, items, FlowStyle.FLOW);
    }

    private static boolean hasKey(NodeTuple entry, String key) {
        return entry.getKeyNode() instanceof ScalarNode name && name.getValue().equals(key);
    }

    private static List<String> stepsOf(String field) {
        return List.of(field.replace("[", ".[").split("\\.", -1));
    }

    private static boolean isIndex(String step) {
        return step.startsWith("[");
    }

    private static int indexOf(String step) {
        return Integer.parseInt(step.substring(1, step.length() - 1));
    }
}
