package dev.conclave.sandbox.host;

import static java.util.Objects.requireNonNull;

import dev.conclave.sandbox.backend.SearchPath;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects what the programs on a PATH need in order to run. It takes the known parts of an installation and never its
 * whole folder, because credentials, caches and a user's own files lie beside them.
 */
final class Toolchains {
    private static final Set<String> PROGRAM_FOLDERS = Set.of("bin", "sbin", "shims", ".bin");
    private static final List<String> PARTS =
            List.of("bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg");

    /** From a file that tells a kind of installation to the further parts that this kind needs. */
    private static final Map<String, List<String>> PARTS_BY_MARK = Map.of(
            "lib/modules", List.of("conf", "jmods", "release"),
            "jre/lib", List.of("jre", "release"),
            "bin/m2.conf", List.of("boot", "conf/logging"),
            "pkg/tool", List.of("pkg", "src", "VERSION", "go.env"),
            "conda-meta", List.of("ssl"),
            "shims", List.of("shims", "versions", "version", "plugins", "pyenv.d", "rbenv.d", "nodenv.d"));

    /** Rustup runs nothing unless the last three are there or it can make them, though it writes nothing in them. */
    private static final List<String> RUSTUP_PARTS =
            List.of("toolchains", "settings.toml", "update-hashes", "downloads", "tmp");

    private static final int MOST_LINK_HOPS = 40;

    /** Each loose program is a mount of its own. Windows' folders on the PATH of WSL have thousands of files. */
    private static final int MOST_LOOSE_FILES = 256;

    private final List<Path> system;
    private final List<Path> homes;
    private final List<Path> offLimits;
    private final Set<Path> paths = new TreeSet<>();
    private final Map<Path, Path> links = new TreeMap<>();
    private final Map<String, String> variables = new HashMap<>();
    private final Set<Path> searched = new HashSet<>();

    /** The system's paths are in the sandbox already. All arguments have their links resolved. */
    Toolchains(List<Path> system, List<Path> homes, List<Path> offLimits) {
        this.system = List.copyOf(system);
        this.homes = homes;
        this.offLimits = offLimits;
    }

    /** Adds a folder of the PATH, and what the links in it lead to. */
    void add(Path folder) {
        if (isOffLimits(folder) || !searched.add(folder)) {
            return;
        }
        boolean whole = holdsPrograms(folder);
        if (whole && !isSystem(folder)) {
            addInstallation(folder);
        }
        List<Path> entries = children(folder);
        if (!whole && entries.size() > MOST_LOOSE_FILES) {
            return;
        }
        for (Path entry : entries) {
            if (Files.isSymbolicLink(entry)) {
                SearchPath.real(entry).filter(Toolchains::isProgram).ifPresent(program -> {
                    addProgram(program);
                    addLinksTo(entry, MOST_LINK_HOPS);
                });
            } else if (!whole && isProgram(entry) && startsLikeProgram(entry)) {
                show(entry);
            }
        }
    }

    /** Adds the folder in which rustup keeps its toolchains. The last one that is added counts. */
    void addRustupHome(Path rustup) {
        RUSTUP_PARTS.forEach(part -> show(rustup.resolve(part)));
        variables.put("RUSTUP_HOME", rustup.toString());
    }

    /** Files and folders, none inside another. */
    List<Path> paths() {
        return paths.stream().filter(path -> !isShown(path.getParent())).toList();
    }

    /** The links on the way to programs that lie in nothing that is shown, each with its target. */
    Map<Path, Path> links() {
        var needed = new TreeMap<>(links);
        needed.keySet().removeIf(link -> isShown(link) || isOffLimits(link));
        return needed;
    }

    Map<String, String> variables() {
        return variables;
    }

    /** None, if the folder cannot be read. */
    static List<Path> children(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        } catch (IOException | UncheckedIOException e) {
            return List.of();
        }
    }

    private void addProgram(Path program) {
        if (isSystem(program) || isOffLimits(program)) {
            return;
        }
        // A package's dependencies may be anywhere in the outermost node_modules.
        Path modules = null;
        for (Path folder = program.getParent(); folder != null; folder = folder.getParent()) {
            modules = folder.endsWith("node_modules") ? folder : modules;
        }
        Path folder = requireNonNull(program.getParent());
        if (modules != null) {
            show(modules);
        } else if (holdsPrograms(folder) && hasLibraries(folder)) {
            add(folder);
        } else {
            show(program);
        }
    }

    private void addInstallation(Path programs) {
        show(programs);
        Path root = requireNonNull(programs.getParent());
        if (isShared(root)) {
            return;
        }
        if (hasLibraries(programs)) {
            PARTS.forEach(part -> show(root.resolve(part)));
            PARTS_BY_MARK.forEach((mark, parts) -> {
                if (Files.exists(root.resolve(mark))) {
                    parts.forEach(part -> show(root.resolve(part)));
                }
            });
        }
        Path rustup = root.resolveSibling(root.endsWith(".cargo") ? ".rustup" : "rustup");
        if (Files.exists(programs.resolve("rustup")) && Files.isDirectory(rustup)) {
            addRustupHome(rustup);
        }
    }

    /** Whether the folder is the {@code bin} of one installation, and not of a project or a mixed collection. */
    private boolean hasLibraries(Path programs) {
        Path root = requireNonNull(programs.getParent());
        boolean versionManager =
                Files.isDirectory(root.resolve("shims")) && Files.isDirectory(root.resolve("versions"));
        boolean checkout = Files.exists(root.resolve(".git")) && Files.notExists(root.resolve("Cellar"));
        return !isShared(root)
                && (versionManager
                        || (!checkout
                                && Stream.of("lib", "libexec")
                                        .map(root::resolve)
                                        .anyMatch(Files::isDirectory)));
    }

    /** Whether a folder holds far more than one installation. */
    private boolean isShared(Path root) {
        return root.getNameCount() == 0 || root.endsWith(".local") || holdsHome(root) || root.equals(Path.of("/var"));
    }

    /** A mount of a link shows its target, so a part that is a link comes in as a link. */
    private void show(Path path) {
        if (isSystem(path) || isOffLimits(path) || holdsHome(path)) {
            return;
        }
        if (Files.isSymbolicLink(path)) {
            SearchPath.real(path).ifPresent(real -> links.put(path, real));
        } else if (Files.exists(path)) {
            paths.add(path);
        }
    }

    /** Notes each link that the kernel passes on its way along the path, such as SDKMAN's {@code current}. */
    private void addLinksTo(Path path, int hopsLeft) {
        Path reached = Path.of("/");
        for (Path name : path) {
            Path next = reached.resolve(name).normalize();
            if (hopsLeft > 0 && Files.isSymbolicLink(next)) {
                try {
                    addLinksTo(reached.resolve(Files.readSymbolicLink(next)), hopsLeft - 1);
                    Path real = next.toRealPath();
                    links.put(next, real);
                    next = real;
                } catch (IOException changedMeanwhile) {
                    return;
                }
            }
            reached = next;
        }
    }

    private boolean holdsPrograms(Path folder) {
        return PROGRAM_FOLDERS.stream().anyMatch(folder::endsWith) && !holdsHome(folder);
    }

    private static boolean isProgram(Path file) {
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }

    /** On some file systems every file counts as executable, documents too. */
    private static boolean startsLikeProgram(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            String start = new String(in.readNBytes(4), StandardCharsets.ISO_8859_1);
            return start.startsWith("#!") || start.equals("\177ELF");
        } catch (IOException e) {
            return false;
        }
    }

    private boolean holdsHome(Path folder) {
        return homes.stream().anyMatch(home -> home.startsWith(folder));
    }

    private boolean isShown(@Nullable Path path) {
        return path != null && (isSystem(path) || paths.stream().anyMatch(path::startsWith));
    }

    private boolean isSystem(Path path) {
        return system.stream().anyMatch(path::startsWith) && homes.stream().noneMatch(path::startsWith);
    }

    private boolean isOffLimits(Path path) {
        return offLimits.stream().anyMatch(path::startsWith);
    }
}
