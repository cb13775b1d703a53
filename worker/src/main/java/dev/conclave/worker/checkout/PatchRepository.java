package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.FileNames;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The worker's own repository, outside the workspace. Patches are made and applied with it alone, so nothing in the
 * workspace's {@code .git}, the home or a {@code .gitattributes} has a say in them.
 *
 * <p>{@code start} is the tree of the workspace as setup left it, without the leftovers: the untracked files and folders
 * that were there before the agent was.
 */
final class PatchRepository {
    private final Path folder;
    private final Path workspace;
    private final String base;
    private final SandboxGit git;
    private final SandboxGit aside;
    private String baseTree = "";
    private String start = "";
    private Set<String> leftovers = Set.of();

    private PatchRepository(Path folder, Path workspace, String base) {
        this.folder = folder;
        this.workspace = workspace;
        this.base = base;
        git = SandboxGit.unconfigured(workspace, folder).with("GIT_WORK_TREE", FileNames.text(workspace));
        aside = git.with("GIT_INDEX_FILE", FileNames.text(folder.resolve("aside")));
    }

    /** Something that may change the workspace. */
    interface Step {
        void run() throws IOException, InterruptedException;
    }

    /**
     * Takes note of the workspace as it is.
     *
     * @param files the run file's, which an agent may change like any other
     * @param ignored the lines of the user's own ignore files
     */
    static PatchRepository open(
            Path folder, Path workspace, String base, Collection<String> files, List<String> ignored)
            throws IOException, InterruptedException {
        var patches = new PatchRepository(folder, workspace, base);
        SandboxGit.unconfigured(workspace, folder).run("init", "--quiet", "--bare", "--template=");
        Files.writeString(
                Files.createDirectories(folder.resolve("info")).resolve("attributes"),
                SandboxGit.NO_CONVERSION + "* -filter !diff\n");
        Files.write(folder.resolve("info/exclude"), ignored);
        copyObjects(workspace, folder);
        SandboxGit git = patches.git;
        git.run("update-ref", "refs/conclave/base", base);
        if (Files.exists(SavedIndex.in(workspace))) {
            Files.copy(SavedIndex.in(workspace), folder.resolve("index"));
        } else {
            git.run("read-tree", base);
        }
        patches.baseTree = git.run("rev-parse", base + "^{tree}");
        Files.copy(folder.resolve("index"), patches.indexOf(patches.baseTree));
        git.run("add", "--update");
        patches.track(files.stream().map(SandboxGit::bytesOf).toList());
        patches.start = git.run("write-tree");
        patches.leftovers = patches.untracked();
        return patches;
    }

    /**
     * Takes the workspace's objects ahead of {@link #open}, in a sandbox that others are copied from. No link reaches from
     * one mount to another, so each of those would otherwise copy the whole history.
     *
     * <p>Git touches a pack whenever it would write an object that is in it, and an overlay then copies the pack. Since
     * 2.37 it leaves a pack alone that has an {@code .mtimes} file, whose content only a repacking reads.
     */
    static void stock(Path folder, Path workspace) throws IOException {
        copyObjects(workspace, folder);
        Path packs = Files.createDirectories(folder.resolve("objects/pack"));
        try (DirectoryStream<Path> all = Files.newDirectoryStream(packs, "*.pack")) {
            for (Path pack : all) {
                Files.write(FileNames.of(FileNames.text(pack).replaceFirst("pack$", "mtimes")), new byte[0]);
            }
        }
    }

    Path folder() {
        return folder;
    }

    /** Leaves the index in the workspace, for every later {@link #open}. It is the last use of this repository. */
    void saveIndex() throws IOException, InterruptedException {
        // Only the base's objects will be there. What is known of the files that are as in the base is kept.
        git.run("read-tree", "--reset", base);
        Files.copy(folder.resolve("index"), SavedIndex.in(workspace));
    }

    /** Takes the step, and leaves what it makes or changes out of the patch, as with the setup. */
    void disregard(Step step) throws IOException, InterruptedException {
        String before = git.run("write-tree");
        step.run();
        git.run("add", "--update");
        start = overlay(start, between(before, git.run("write-tree")));
        leftovers = untracked();
        hideLeftovers();
    }

    /** Has the workspace's own git ignore them, so that an agent's {@code git add -A} does not commit and push them. */
    void hideLeftovers() throws IOException {
        Path file = workspace.resolve(".git/info/exclude");
        var rules = new HashSet<>(Files.exists(file) ? Files.readAllLines(file, ISO_8859_1) : List.of());
        Files.write(
                file,
                leftovers.stream()
                        .filter(path -> path.indexOf('\n') < 0)
                        .sorted()
                        .map(path -> "/" + path.replaceAll("[\\\\*?\\[ ]", "\\\\$0"))
                        .filter(rules::add)
                        .toList(),
                ISO_8859_1,
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    boolean isLeftover(String path) {
        String asFolder = path + "/";
        for (int slash = asFolder.indexOf('/'); slash >= 0; slash = asFolder.indexOf('/', slash + 1)) {
            if (leftovers.contains(asFolder.substring(0, slash + 1))) {
                return true;
            }
        }
        return leftovers.contains(path);
    }

    /** Writes what has changed since {@link #open} as a patch against the base. */
    List<Change> writePatch(Path file, Consumer<String> notes) throws IOException, InterruptedException {
        git.run("add", "--update");
        var fresh = new ArrayList<String>();
        for (String path : git.items("ls-files", "-z", "--others", "--exclude-standard")) {
            if (isLeftover(path)) {
                continue;
            }
            if (path.endsWith("/")) {
                notes.accept(SandboxGit.textOf(path) + " is a repository of its own, and is left out of the patch.");
            } else {
                fresh.add(path);
            }
        }
        track(fresh);
        trackForcedFiles();
        List<Change> made = between(start, git.run("write-tree")).stream()
                .filter(change -> !change.leavesSubmodule())
                .toList();
        String result = overlay(baseTree, made);
        git.into(file, "diff-tree", "--patch", "--binary", "--full-index", base, result);
        return between(base, result);
    }

    /** Like {@link #writePatch}, but it leaves no trace in a later patch. */
    void previewPatch(Path file) throws IOException, InterruptedException {
        Path index = folder.resolve("index");
        Path saved = Files.copy(index, folder.resolve("index.saved"), StandardCopyOption.COPY_ATTRIBUTES);
        try {
            var _ = writePatch(file, _ -> {});
        } finally {
            Files.move(saved, index, StandardCopyOption.REPLACE_EXISTING);
        }
    }

    /** The tree of the commit, once what differs between two patches is merged into it. */
    String treeWithDifference(String commit, Path oldPatch, Path newPatch) throws IOException, InterruptedException {
        Path difference = folder.resolve("difference.patch");
        git.into(
                difference, "diff-tree", "--patch", "--binary", "--full-index", treeWith(oldPatch), treeWith(newPatch));
        aside.run("read-tree", commit);
        String file = FileNames.text(difference);
        // Git before 2.32 cannot merge in an index alone, so that is asked only where it is needed.
        if (Files.size(difference) > 0
                && aside.attempt("apply", "--cached", "--whitespace=nowarn", file)
                        .isEmpty()) {
            aside.run("apply", "--cached", "--3way", "--whitespace=nowarn", file);
        }
        return aside.run("write-tree");
    }

    /** The tree of the base with the patch. */
    String treeWith(Path patch) throws IOException, InterruptedException {
        applyAside(patch);
        return aside.run("write-tree");
    }

    /** What the patch changes in the workspace as {@link #open} found it. */
    List<Change> changesOf(Path patch) throws IOException, InterruptedException {
        applyAside(patch);
        List<Change> changes = Change.parse(aside.items("diff-index", "--cached", "-z", "--raw", "--numstat", base));
        return start.equals(baseTree) ? changes : between(start, overlay(start, changes));
    }

    /** Makes the tracked files those of {@link #open} with these changes. A later change displaces an earlier one. */
    void show(List<Change> changes) throws IOException, InterruptedException {
        git.run("read-tree", "--reset", "-u", overlay(start, changes));
    }

    /** Git on this repository, with the workspace as its work tree. */
    SandboxGit git() {
        return git;
    }

    /** An ignored file that the agent added to its own index is meant to be part of the change. */
    private void trackForcedFiles() throws IOException, InterruptedException {
        try {
            track(git
                    .with("GIT_INDEX_FILE", FileNames.text(workspace.resolve(".git/index")))
                    .items("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
                    .stream()
                    .filter(path -> !isLeftover(path))
                    .toList());
        } catch (Program.FailedException e) {
            // The agent has broken its index, which leaves the ignore rules to decide.
        }
    }

    /** A folder ends with a slash. */
    private Set<String> untracked() throws IOException, InterruptedException {
        return Set.copyOf(git.items("ls-files", "-z", "--others", "--directory", "--no-empty-directory"));
    }

    private void track(List<String> paths) throws IOException, InterruptedException {
        if (!paths.isEmpty()) {
            git.feed(
                    String.join("\0", paths) + "\0", "update-index", "--add", "--remove", "--replace", "-z", "--stdin");
        }
    }

    private List<Change> between(String from, String to) throws IOException, InterruptedException {
        return Change.parse(git.items("diff-tree", "-r", "-z", "--raw", "--numstat", from, to));
    }

    private String overlay(String tree, List<Change> changes) throws IOException, InterruptedException {
        loadAside(tree);
        aside.feed(
                changes.stream()
                        .map(change -> change.after() + "\t" + change.path() + "\0")
                        .collect(Collectors.joining()),
                "update-index",
                "-z",
                "--index-info");
        return aside.run("write-tree");
    }

    private void applyAside(Path patch) throws IOException, InterruptedException {
        loadAside(baseTree);
        aside.run("apply", "--cached", "--whitespace=nowarn", FileNames.text(patch));
    }

    /** A check starts from the same tree for every rival, and copying an index is far quicker than making one. */
    private void loadAside(String tree) throws IOException, InterruptedException {
        Path index = indexOf(tree);
        if (Files.notExists(index)) {
            git.with("GIT_INDEX_FILE", FileNames.text(index)).run("read-tree", tree);
        }
        Files.copy(index, folder.resolve("aside"), StandardCopyOption.REPLACE_EXISTING);
    }

    private Path indexOf(String tree) {
        return folder.resolve("index-of-" + tree);
    }

    /**
     * The agent may prune or remove its repository. Objects never change, so a link serves where one can be made, and
     * those that {@link #stock} has left are kept.
     */
    private static void copyObjects(Path workspace, Path folder) throws IOException {
        Path from = workspace.resolve(".git/objects");
        try (Stream<Path> all = Files.walk(from)) {
            for (Path source : all.filter(Files::isRegularFile).toList()) {
                Path target = folder.resolve("objects").resolve(from.relativize(source));
                if (Files.exists(target)) {
                    continue;
                }
                Files.createDirectories(requireNonNull(target.getParent()));
                try {
                    Files.createLink(target, source);
                } catch (IOException otherFileSystem) {
                    Files.copy(source, target);
                }
            }
        }
    }
}
