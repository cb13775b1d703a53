package dev.conclave.cli.runfile;

import dev.conclave.client.JsonObject;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A run file's keys, with the text that their marks point into. */
record ParsedRunFile(String text, MappingNode root) {
    /** As far as the server can be set to go. */
    private static final int MAX_DEPTH = 257;

    private static final int MAX_ALIASES = 10_000;

    static ParsedRunFile empty() {
        return new ParsedRunFile("", YamlTrees.mapping(List.of()));
    }

    /** @throws YAMLException unless the text is one mapping, or nothing */
    static ParsedRunFile of(String given) {
        // JSON may hold tabs and characters that YAML refuses.
        String text = isJson(given) ? RunFileWriter.escapedForYaml(given.replace('\t', ' ')) : given;
        var options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        options.setNestingDepthLimit(MAX_DEPTH);
        options.setMaxAliasesForCollections(MAX_ALIASES);
        var documents = new ArrayList<Node>();
        new Yaml(options).composeAll(new StringReader(text)).forEach(documents::add);
        documents.removeIf(document -> document.getTag().equals(Tag.NULL));
        if (documents.isEmpty()) {
            return empty();
        }
        if (documents.size() > 1 || !(documents.getFirst() instanceof MappingNode root)) {
            throw new YAMLException("it must be one mapping, with lines such as 'task: ...'");
        }
        spellOutMerges(root, new HashSet<>());
        return new ParsedRunFile(text, root);
    }

    /** The parser's own merging never ends where a mapping merges itself. */
    private static void spellOutMerges(Node node, Set<Node> seen) {
        if (!seen.add(node)) {
            return;
        }
        if (node instanceof SequenceNode list) {
            list.getValue().forEach(item -> spellOutMerges(item, seen));
        } else if (node instanceof MappingNode mapping) {
            mapping.getValue().forEach(entry -> spellOutMerges(entry.getValueNode(), seen));
            if (mapping.isMerged()) {
                mapping.setValue(mergedEntries(mapping));
            }
        }
    }

    /** Its own keys outrank those that it merges, and an earlier mapping outranks a later one. */
    private static List<NodeTuple> mergedEntries(MappingNode mapping) {
        var entries = new ArrayList<>(mapping.getValue());
        entries.removeIf(ParsedRunFile::isMerge);
        var keys = new HashSet<>(entries.stream().map(ParsedRunFile::keyOf).toList());
        mapping.getValue().stream()
                .filter(ParsedRunFile::isMerge)
                .map(NodeTuple::getValueNode)
                .flatMap(value -> value instanceof SequenceNode list ? list.getValue().stream() : Stream.of(value))
                .forEach(base -> {
                    if (!(base instanceof MappingNode inherited)
                            || inherited.getValue().stream().anyMatch(ParsedRunFile::isMerge)) {
                        throw new YAMLException("'<<' merges other mappings only");
                    }
                    inherited.getValue().stream()
                            .filter(entry -> keys.add(keyOf(entry)))
                            .forEach(entries::add);
                });
        return entries;
    }

    private static boolean isMerge(NodeTuple entry) {
        return entry.getKeyNode().getTag().equals(Tag.MERGE);
    }

    private static Object keyOf(NodeTuple entry) {
        return entry.getKeyNode() instanceof ScalarNode key ? key.getValue() : entry.getKeyNode();
    }

    private static boolean isJson(String text) {
        try {
            var _ = JsonObject.parse(text);
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
