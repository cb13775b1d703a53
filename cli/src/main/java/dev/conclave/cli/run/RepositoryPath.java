package dev.conclave.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * The {@code repository: {path: …}} of a run file, which stands between {@code start} and {@code end} of its text. Only
 * that stretch is rewritten, so the server's faults still name the right lines.
 */
record RepositoryPath(String path, String text, int start, int end) {
    /** Empty also for a file that is at fault, which the server explains better. */
    static Optional<RepositoryPath> in(byte[] runFile) {
        // Most files name no repository, and so are spared the loading of a parser.
        if (!new String(runFile, UTF_8).replace("\0", "").contains("repository")) {
            return Optional.empty();
        }
        String text = decode(runFile);
        try {
            // JSON may be indented with tabs, which YAML refuses.
            return entry(new Yaml().compose(new StringReader(text.replace('\t', ' '))), "repository")
                    .flatMap(repository -> entry(repository.getValueNode(), "path"))
                    .flatMap(entry -> entry.getValueNode() instanceof ScalarNode value
                                    && !value.getValue().isEmpty()
                            ? Optional.of(new RepositoryPath(
                                    value.getValue(),
                                    text,
                                    text.offsetByCodePoints(
                                            0, entry.getKeyNode().getStartMark().getIndex()),
                                    text.offsetByCodePoints(
                                            0, value.getEndMark().getIndex())))
                            : Optional.empty())
                    .filter(found -> found.start() < found.end());
        } catch (YAMLException e) {
            return Optional.empty();
        }
    }

    byte[] replacedBy(String bundleSha256) {
        String breaks = text.substring(start, end).replaceAll("[^\n]", "");
        return (text.substring(0, start) + "\"bundle\": \"" + bundleSha256 + "\"" + breaks + text.substring(end))
                .getBytes(UTF_8);
    }

    private static Optional<NodeTuple> entry(@Nullable Node node, String key) {
        return node instanceof MappingNode mapping
                ? mapping.getValue().stream()
                        .filter(entry -> entry.getKeyNode() instanceof ScalarNode name
                                && name.getValue().equals(key))
                        .findFirst()
                : Optional.empty();
    }

    /** Unicode by its byte order mark, else UTF-8, else what Windows editors write. */
    private static String decode(byte[] bytes) {
        try (Reader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
            return reader.readAllAsString();
        } catch (IOException notUnicode) {
            return new String(bytes, Charset.forName("windows-1252"));
        }
    }
}
