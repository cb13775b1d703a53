package dev.conclave.worker.evidence;

import dev.conclave.worker.agent.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The report of one run of the check: the files that match the pattern and were written since this was made. Older
 * ones are another run's, or the repository's own.
 */
public final class ReportFiles {
    private static final Set<String> NEVER_SEARCHED = Set.of(".git", "node_modules");
    private static final Pattern PIECE = Pattern.compile("\\*\\*/|\\*\\*|[*?]|[^*?]+");

    private final Path root;
    private final Pattern below;
    private final int depth;
    private final Map<Path, FileTime> before;

    /** The pattern is relative to the directory, with {@code *}, {@code **} and {@code ?}. A folder stands for its XML files. */
    public ReportFiles(Path directory, String pattern) throws IOException {
        List<String> parts = Arrays.asList(pattern.split("/", -1));
        int fixed = (int) parts.stream()
                .takeWhile(part -> !part.contains("*") && !part.contains("?"))
                .count();
        String rest = String.join("/", parts.subList(fixed, parts.size()));
        root = FileNames.resolve(directory, String.join("/", parts.subList(0, fixed)))
                .normalize();
        below = Pattern.compile(rest.isEmpty() ? "|/.*\\.xml" : "/" + regexOf(rest));
        depth = rest.isEmpty() || rest.contains("**") ? Integer.MAX_VALUE : parts.size() - fixed;
        before = find();
    }

    /** Empty where a file cannot be read, since a part of a report would show the other tests as lost. */
    public TestResults read(Consumer<String> warnings) throws IOException {
        var reader = new JUnitReader();
        for (Map.Entry<Path, FileTime> file : find().entrySet()) {
            if (!file.getValue().equals(before.get(file.getKey()))) {
                try (InputStream content = Files.newInputStream(file.getKey())) {
                    reader.read(content);
                } catch (JUnitReader.UnreadableException e) {
                    warnings.accept("Warning: the report " + FileNames.text(file.getKey()) + " cannot be read: "
                            + e.getMessage() + ".");
                    return TestResults.NONE;
                }
            }
        }
        return reader.results();
    }

    private Map<Path, FileTime> find() throws IOException {
        var found = new TreeMap<Path, FileTime>();
        int prefix = FileNames.text(root).length();
        Files.walkFileTree(root, Set.of(), depth, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                return !folder.equals(root) && NEVER_SEARCHED.contains(String.valueOf(folder.getFileName()))
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (attributes.isRegularFile()
                        && below.matcher(FileNames.text(file).substring(prefix)).matches()) {
                    found.put(file, attributes.lastModifiedTime());
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException missingOrClosed) {
                return FileVisitResult.CONTINUE;
            }
        });
        return found;
    }

    private static String regexOf(String pattern) {
        return PIECE.matcher(pattern)
                .replaceAll(piece -> Matcher.quoteReplacement(
                        switch (piece.group()) {
                            case "**/" -> "(?:.*/)?";
                            case "**" -> ".*";
                            case "*" -> "[^/]*";
                            case "?" -> "[^/]";
                            default -> Pattern.quote(piece.group());
                        }));
    }
}
