package dev.conclave.cli.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.process.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A checkout on this machine. */
public final class LocalRepository {
    private final LocalGit git;
    private final List<String> own;

    private LocalRepository(LocalGit git, List<String> own) {
        this.git = git;
        this.own = own;
    }

    /** The repository that the folder is in. */
    public static LocalRepository around(Path folder, Map<String, String> environment, OwnFiles own)
            throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new CommandFailure(
                    CommandFailure.INVALID, folder + " is not a folder. Name a git repository, such as '.'.");
        }
        LocalGit.Ending top =
                LocalGit.in(folder, environment).attempt("rev-parse", "--show-cdup", "--is-inside-work-tree");
        if (!top.succeeded() || !top.output().endsWith("true")) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    (folder.toRealPath() + " is not in a git checkout. Name one, or run 'git init' there.\n"
                                    + top.errors())
                            .strip());
        }
        Path root = folder.toRealPath()
                .resolve(top.output()
                        .lines()
                        .filter(line -> line.startsWith(".."))
                        .findFirst()
                        .orElse(""))
                .normalize();
        return new LocalRepository(LocalGit.in(root, environment), own.within(root));
    }

    public Path top() {
        return git.directory();
    }

    /** Writes a bundle of what the checkout holds now into the scratch folder. The repository is only read. */
    public Path bundle(Scratch scratch, FileSelection selection, Consumer<String> warnings) throws IOException {
        return new Bundler(git, own, selection, scratch.folder(), warnings).write();
    }

    /** The path of a folder from the root, where it is empty. Nothing if it is no folder of this checkout. */
    public Optional<String> folderWithin(Path folder) throws IOException {
        return Files.isDirectory(folder) && folder.toRealPath().startsWith(top())
                ? Optional.of(top().relativize(folder.toRealPath()).toString())
                : Optional.empty();
    }

    /** What git ignores here by rules that are in no commit: the user's global ones, then those of this clone. */
    public List<String> ownIgnoreRules() throws IOException {
        var rules = new ArrayList<String>();
        for (Path file : Stream.concat(globalIgnoreFile().stream(), Stream.of(git.pathInGit("info/exclude")))
                .toList()) {
            if (Files.isRegularFile(file) && Files.isReadable(file)) {
                new String(Files.readAllBytes(file), UTF_8)
                        .replace("\uFEFF", "")
                        .lines()
                        .filter(line -> !line.isBlank() && !line.startsWith("#") && !line.contains("\0"))
                        .forEach(rules::add);
            }
        }
        return rules;
    }

    private Optional<Path> globalIgnoreFile() {
        LocalGit.Ending named = git.attempt("config", "--path", "--get", "core.excludesFile");
        if (named.succeeded()) {
            return Optional.of(top().resolve(LocalGit.textOf(named.output())));
        }
        return variable("XDG_CONFIG_HOME")
                .or(() -> variable("HOME").map(home -> home + "/.config"))
                .map(settings -> Path.of(settings, "git", "ignore"));
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(git.environment().get(name)).filter(value -> !value.isEmpty());
    }

    /**
     * Changes the files of the checkout, all or none, and stages nothing. A sparse checkout gains those that it lacked.
     *
     * @return false if the checkout has these changes already
     * @throws CommandFailure with git's reasons, if the checkout has changes that stand in the way
     */
    public boolean apply(Path patch) throws IOException {
        String file = patch.toAbsolutePath().toString();
        List<String> paths = pathsOf(patch);
        paths.stream().map(LocalGit::textOf).forEach(this::refuseOwn);
        var absent = SparseFiles.bringIn(git, paths);
        LocalGit.Ending applied = git.attempt("apply", "--whitespace=nowarn", "--no-ignore-whitespace", file);
        if (applied.succeeded()) {
            return true;
        }
        boolean already = git.attempt(
                        "apply", "--whitespace=nowarn", "--no-ignore-whitespace", "--reverse", "--check", file)
                .succeeded();
        absent.takeOut();
        if (already) {
            return false;
        }
        throw new CommandFailure(
                CommandFailure.FAILED,
                "Nothing was changed: the patch does not fit " + top()
                        + ", which differs from what the run started with.\n"
                        + applied.errors().indent(2)
                        + "To merge it, commit your work, and pipe 'conclave diff' into 'git apply --3way'.");
    }

    /**
     * A patch from the checkout as it is to the checkout with one patch in place of another. Both are against one base.
     * Empty unless the checkout has the earlier one, and would take the later. The repository is only read.
     */
    public Optional<Path> stepBetween(Path earlier, Path later, Scratch scratch) throws IOException {
        Path objects = Files.createTempDirectory(scratch.folder(), "objects");
        Files.writeString(
                Files.createDirectory(objects.resolve("info")).resolve("alternates"), git.pathInGit("objects") + "\n");
        Path index = objects.resolve("index");
        if (Files.exists(git.pathInGit("index"))) {
            Files.copy(git.pathInGit("index"), index, StandardCopyOption.COPY_ATTRIBUTES);
        }
        LocalGit staging =
                git.with("GIT_INDEX_FILE", index.toString()).with("GIT_OBJECT_DIRECTORY", objects.toString());
        String paths = Stream.of(earlier, later)
                .flatMap(patch -> pathsOf(patch).stream())
                .map(path -> path + "\0")
                .collect(Collectors.joining());
        staging.feed(
                paths,
                "update-index",
                "--add",
                "--remove",
                "--replace",
                "--ignore-skip-worktree-entries",
                "-z",
                "--stdin");
        LocalGit.Ending now = staging.attempt("write-tree");
        if (!now.succeeded()
                || !staging.attempt(
                                "apply",
                                "--cached",
                                "--whitespace=nowarn",
                                "--no-ignore-whitespace",
                                "--reverse",
                                earlier.toString())
                        .succeeded()
                || !staging.attempt(
                                "apply", "--cached", "--whitespace=nowarn", "--no-ignore-whitespace", later.toString())
                        .succeeded()) {
            return Optional.empty();
        }
        Path step = objects.resolve("step.patch");
        staging.run(
                "diff-tree",
                "--patch",
                "--binary",
                "--full-index",
                "--output=" + step,
                now.output(),
                staging.run("write-tree"));
        return Optional.of(step).filter(file -> file.toFile().length() > 0);
    }

    private List<String> pathsOf(Path patch) {
        return git.items("apply", "--numstat", "-z", patch.toAbsolutePath().toString()).stream()
                .map(line -> line.substring(line.indexOf('\t', line.indexOf('\t') + 1) + 1))
                .toList();
    }

    private void refuseOwn(String path) {
        if (own.stream().anyMatch(mine -> (path + "/").startsWith(mine + "/"))) {
            throw new CommandFailure(
                    CommandFailure.FAILED,
                    "Nothing was changed: the patch writes " + path
                            + ", which is Conclave's own configuration or state.");
        }
    }
}
