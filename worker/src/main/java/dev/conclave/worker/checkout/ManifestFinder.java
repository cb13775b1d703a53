package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Looks up in the workspace what a {@link CheckDiagnosis} asks. What cannot be read counts as absent. */
record ManifestFinder(Path root, Path directory) implements CheckDiagnosis.Project {
    private static final int DEEPEST = 4;
    private static final int FOLDERS_NAMED = 5;
    private static final int MANIFEST_BYTES = 1 << 20;
    private static final Set<String> NOT_THE_PROJECTS = Set.of("node_modules", "vendor", "target", "venv");
    private static final Pattern PYTHON_MANIFEST =
            Pattern.compile(".*requirements.*\\.(txt|in)|pyproject\\.toml|setup\\.(py|cfg)|Pipfile");

    @Override
    public List<String> foldersWith(String manifest) {
        var found = new ArrayList<String>();
        List<Path> level = List.of(root);
        for (int depth = 0; depth <= DEEPEST && found.size() < FOLDERS_NAMED; depth++) {
            level.stream()
                    .filter(folder -> !folder.equals(directory))
                    .filter(folder ->
                            Files.exists(folder.resolve(manifest)) || Files.exists(folder.resolve(manifest + ".kts")))
                    .forEach(folder -> found.add(
                            folder.equals(root)
                                    ? "."
                                    : FileNames.text(folder)
                                            .substring(FileNames.text(root).length() + 1)));
            level = level.stream()
                    .flatMap(ManifestFinder::children)
                    .filter(child -> !nameOf(child).startsWith(".") && !NOT_THE_PROJECTS.contains(nameOf(child)))
                    .filter(child -> Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS))
                    .toList();
        }
        return found.stream().limit(FOLDERS_NAMED).toList();
    }

    @Override
    public boolean dependsOn(String name) {
        List<Path> folders = List.of(directory, root);
        // The task may be to add a file to a package that is there, as in a monorepo.
        if (folders.stream()
                .anyMatch(folder -> Files.exists(folder.resolve("node_modules").resolve(name))
                        || Files.exists(folder.resolve(name)))) {
            return false;
        }
        Pattern requirement = Pattern.compile("(?im)(^\\s*|[\"'])(py|python-)?"
                + name.replace(".", "\\.").replace("_", "[-_]") + "\\s*([\\[<>=~!;\"']|$)");
        return folders.stream().flatMap(ManifestFinder::children).anyMatch(file -> {
            if (nameOf(file).equals("package.json")) {
                JsonFields manifest = JsonFields.of(WorkerJson.parse(read(file)).orElse(null));
                return Stream.of("dependencies", "devDependencies")
                        .anyMatch(section -> manifest.object(section).get(name) != null);
            }
            return PYTHON_MANIFEST.matcher(nameOf(file)).matches()
                    && read(file)
                            .lines()
                            .filter(line -> !line.matches("\\s*(name|packages|py[-_]modules|module|source)\\s*=.*"))
                            .anyMatch(line -> requirement.matcher(line).find());
        });
    }

    @Override
    public boolean hasUninstalledPackage(String name) {
        return Files.exists(directory.resolve("src").resolve(name).resolve("__init__.py"));
    }

    private static String nameOf(Path path) {
        return String.valueOf(path.getFileName());
    }

    private static Stream<Path> children(Path folder) {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList().stream();
        } catch (IOException e) {
            return Stream.empty();
        }
    }

    private static String read(Path file) {
        if (!Files.isRegularFile(file)) {
            return "";
        }
        try (InputStream content = Files.newInputStream(file)) {
            return new String(content.readNBytes(MANIFEST_BYTES), ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
