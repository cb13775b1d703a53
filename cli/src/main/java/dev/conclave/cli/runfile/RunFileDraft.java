package dev.conclave.cli.runfile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.process.CommandFailure;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * A run file that options and uploads may change. A field is named as in the server's faults: {@code agents[0].model}.
 * A file that nothing changes is sent byte for byte, and one that nothing asks about is not even parsed.
 */
public final class RunFileDraft {
    private final @Nullable InputFile file;
    private final Map<String, String> optionsByField = new HashMap<>();
    private @Nullable ParsedRunFile parsed;
    private @Nullable MappingNode changed;

    private RunFileDraft(@Nullable InputFile file) {
        this.file = file;
    }

    /** For a run that options alone describe. */
    public static RunFileDraft empty() {
        return new RunFileDraft(null);
    }

    public static RunFileDraft of(InputFile file) {
        return new RunFileDraft(file);
    }

    /** Empty where options alone describe the run. */
    public Optional<String> fileName() {
        return Optional.ofNullable(file).map(InputFile::name);
    }

    /** Whether it may name a path on this machine. A file that cannot be parsed names none: the server explains it better. */
    public boolean mayNamePaths() {
        if (file == null || changed != null) {
            return true;
        }
        String text = file.text();
        if (!text.contains("path")) {
            return false;
        }
        try {
            parsed = ParsedRunFile.of(text);
            return true;
        } catch (YAMLException e) {
            return false;
        }
    }

    public boolean has(String field) {
        return find(field).isPresent();
    }

    public Optional<String> text(String field) {
        return find(field).map(node -> node instanceof ScalarNode scalar ? scalar.getValue() : null);
    }

    /** The fields of a list's items, such as {@code agents[0]}. None where it is no list. */
    public List<String> items(String field) {
        int size = find(field).orElse(null) instanceof SequenceNode list
                ? list.getValue().size()
                : 0;
        return IntStream.range(0, size).mapToObj(i -> field + "[" + i + "]").toList();
    }

    /** A list of texts that the command itself uses, and so must check. None where it is absent. */
    public List<String> texts(String field) {
        Optional<Node> node = find(field);
        if (node.isEmpty()) {
            return List.of();
        }
        if (!(node.get() instanceof SequenceNode list)
                || !list.getValue().stream().allMatch(ScalarNode.class::isInstance)) {
            throw fault(field, "must be a list, such as [first, second]");
        }
        return list.getValue().stream()
                .map(item -> ((ScalarNode) item).getValue())
                .toList();
    }

    /** Sets a string, a number, a truth value, or a list or map of those. */
    public void set(String field, Object value) {
        replace(field, YamlTrees.nodeOf(value));
    }

    /** Sets the option's value, unless the option was not given: then it is null, or an empty list. */
    public void override(String option, String field, @Nullable Object value) {
        if (value != null && !value.equals(List.of())) {
            set(field, value);
            optionsByField.put(field, option);
        }
    }

    public void remove(String field) {
        if (has(field)) {
            replace(field, null);
        }
    }

    /** The option that wrote this field, or the nearest field around it. */
    public Optional<String> optionBehind(String field) {
        return optionsByField.entrySet().stream()
                .filter(set ->
                        (field.replace('[', '.') + ".").startsWith(set.getKey().replace('[', '.') + "."))
                .max(Comparator.comparingInt(set -> set.getKey().length()))
                .map(Map.Entry::getValue);
    }

    /** A fault in a field, which names the option or the line that it came from. */
    public CommandFailure fault(String field, String message) {
        return optionBehind(field)
                .map(option -> InputFile.fault(option, 0, message))
                .orElseGet(() -> InputFile.fault(
                        name(),
                        find(field)
                                .map(Node::getStartMark)
                                .map(mark -> mark.getLine() + 1)
                                .orElse(0),
                        field + ": " + message));
    }

    /** What to send. */
    public byte[] content() {
        if (changed == null && file != null) {
            return file.bytes();
        }
        try {
            return RunFileWriter.changes(parsed().text(), parsed().root(), root())
                    .getBytes(UTF_8);
        } catch (YAMLException e) {
            throw unreadable(e);
        }
    }

    /** The same as text, for a request that holds more than the run file. */
    public String contentAsText() {
        return new InputFile(name(), content()).text();
    }

    private void replace(String field, @Nullable Node value) {
        try {
            changed = YamlTrees.with(root(), field, value);
        } catch (YamlTrees.ShapeException e) {
            throw InputFile.fault(name(), e.line(), "must have a mapping here, so that " + field + " can be set");
        }
    }

    private Optional<Node> find(String field) {
        return YamlTrees.find(root(), field);
    }

    private MappingNode root() {
        return changed == null ? parsed().root() : changed;
    }

    /** To send a file that cannot be changed would drop an option such as a budget, so that is a failure. */
    private ParsedRunFile parsed() {
        if (parsed == null) {
            try {
                parsed = file == null ? ParsedRunFile.empty() : ParsedRunFile.of(file.text());
            } catch (YAMLException e) {
                throw unreadable(e);
            }
        }
        return parsed;
    }

    /** The parser's whole message quotes the line, which may hold a secret. */
    private CommandFailure unreadable(YAMLException fault) {
        return fault instanceof MarkedYAMLException marked
                ? InputFile.fault(
                        name(),
                        marked.getProblemMark().getLine() + 1,
                        "is not valid YAML or JSON: " + marked.getProblem())
                : InputFile.fault(name(), 0, "is not a valid run file: " + FailureHandler.messageOf(fault));
    }

    private String name() {
        return fileName().orElse("--task");
    }
}
