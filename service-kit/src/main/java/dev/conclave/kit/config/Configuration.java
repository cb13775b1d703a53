package dev.conclave.kit.config;

import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The operator's configuration file, with the files that it extends. A placeholder is resolved only when its key is
 * read, so a service never holds a secret of another's.
 */
public final class Configuration {
    private static final int MAX_DEPTH = 64;
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\$?)\\{([A-Za-z_][A-Za-z0-9_]*)(?::([^}]*))?}");

    private final Document document;
    private final List<Path> files;
    private final Path secretsFile;
    private final Map<String, String> environment;
    private final Reloader reloader = new Reloader(this);

    /** A hash of what each variable was when it was first asked for. */
    private final Map<String, String> variablesRead = new ConcurrentHashMap<>();

    private Configuration(Document document, List<Path> files, Path secretsFile, Map<String, String> environment) {
        this.document = document;
        this.files = files;
        this.secretsFile = secretsFile;
        this.environment = Map.copyOf(environment);
    }

    /**
     * Loads the file. One that does not exist is an empty configuration.
     *
     * @throws InvalidDocumentException if it, or a file that it extends, cannot be read or parsed
     */
    public static Configuration load(Path file, Map<String, String> environment) {
        Path absolute = file.toAbsolutePath().normalize();
        var files = new ArrayList<Path>();
        Document document = withBases(absolute, files).only(key -> !key.equals("extends"));
        return new Configuration(document, files, absolute.resolveSibling("secrets.yaml"), environment);
    }

    /**
     * Reads some top-level sections. Within them, a key that the reader does not ask for is a fault.
     *
     * @throws InvalidDocumentException with every fault
     */
    public <T> T read(Set<String> sections, Function<Value, T> reader) {
        return document.only(sections::contains).read(this::expand, reader);
    }

    /**
     * Refuses a top-level key that is not among the sections.
     *
     * @throws InvalidDocumentException with every such key
     */
    public void requireOnly(Set<String> sections) {
        document.read(
                root -> Stream.concat(Stream.of("extends"), sections.stream().sorted())
                        .map(root::get)
                        .toList());
    }

    /** The whole configuration with its placeholders unresolved. It has any secret that was written out in it. */
    public JsonNode asWritten() {
        return document.read(Value::json);
    }

    /** A value from the environment, else from {@code secrets.yaml}. An empty one counts as not set. */
    public Optional<String> variable(String name) {
        Optional<String> value = lookUp(name);
        variablesRead.putIfAbsent(name, Tokens.sha256(value.orElse("")));
        return value;
    }

    /** The names that {@link #variable} has been asked for so far. */
    public Set<String> variablesRead() {
        return Set.copyOf(variablesRead.keySet());
    }

    /** What the services that started from this configuration share, to take up its later versions together. */
    public Reloader reloader() {
        return reloader;
    }

    /** The same files, as they are now. */
    Configuration loadAgain() {
        return load(files.getFirst(), environment);
    }

    /** Those that were read, and that {@code secrets.yaml} now gives another value. */
    Set<String> variablesChanged() {
        return variablesRead.entrySet().stream()
                .filter(read -> !read.getValue()
                        .equals(Tokens.sha256(lookUp(read.getKey()).orElse(""))))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** Every file that it depends on, whether that exists or not. The first is the one that was named. */
    public List<Path> files() {
        return Stream.concat(files.stream(), Stream.of(secretsFile)).toList();
    }

    /** A path in the configuration, which is relative to the file that it is written in. */
    public static Optional<Path> path(Value value) {
        return value.parse(text -> Path.of(value.source()).resolveSibling(text).normalize());
    }

    private Optional<String> lookUp(String name) {
        Predicate<String> set = value -> !value.isEmpty();
        return Optional.ofNullable(environment.get(name))
                .filter(set)
                .or(() -> Optional.ofNullable(
                                parse(secretsFile).read(Value::textMap).get(name))
                        .filter(set));
    }

    private String expand(String text) {
        return PLACEHOLDER.matcher(text).replaceAll(match -> {
            if (!match.group(1).isEmpty()) {
                return Matcher.quoteReplacement(match.group().substring(1));
            }
            String name = match.group(2);
            return Matcher.quoteReplacement(variable(name)
                    .or(() -> Optional.ofNullable(match.group(3)))
                    .orElseThrow(() -> new IllegalArgumentException(
                            "${" + name + "} is not set; export " + name + ", or add it to " + secretsFile)));
        });
    }

    private static Document withBases(Path file, List<Path> seen) {
        seen.add(file);
        Document document = parse(file);
        return document.only("extends"::equals)
                .read(root -> baseOf(root.get("extends"), seen))
                .map(base -> document.over(withBases(base, seen)))
                .orElse(document);
    }

    private static Optional<Path> baseOf(Value value, List<Path> seen) {
        Optional<Path> base = path(value);
        base.filter(seen::contains).ifPresent(path -> value.problem("makes a cycle through " + path + "; remove it"));
        base.filter(Files::notExists).ifPresent(path -> value.problem(path + " does not exist; correct the path"));
        return base;
    }

    private static Document parse(Path file) {
        try {
            byte[] bytes = Files.notExists(file) ? new byte[0] : Files.readAllBytes(file);
            return Document.parse(TextDecoder.decode(bytes, file.toString()), file.toString(), MAX_DEPTH);
        } catch (IOException e) {
            throw new InvalidDocumentException(file.toString(), 0, "cannot be read (" + e + ")");
        }
    }
}
