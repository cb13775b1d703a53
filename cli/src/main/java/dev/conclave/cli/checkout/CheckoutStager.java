package dev.conclave.cli.checkout;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Puts the files of a checkout that are to be sent into an index of its own, in a scratch folder. A submodule that is
 * checked out becomes ordinary files, since a bundle holds one repository.
 */
final class CheckoutStager {
    private static final String GITLINK = "160000 ";

    private final List<String> own;
    private final Path scratch;
    private final Path objects;
    private final Consumer<String> warnings;
    private final List<String> untracked = new ArrayList<>();
    private int indexes;

    /** @param objects the object folder that gets what is new, and borrows what the user's repositories have */
    CheckoutStager(List<String> own, Path scratch, Path objects, Consumer<String> warnings) {
        this.own = own;
        this.scratch = scratch;
        this.objects = objects;
        this.warnings = warnings;
    }

    /** Gives git with that index. */
    LocalGit stage(LocalGit user, FileSelection selection) throws IOException {
        LocalGit staging = stage(user, "", selection);
        UntrackedFileReview.warn(user.directory(), untracked, warnings);
        for (String pattern : selection.include()) {
            if (matching(staging, "--cached", List.of(pattern)).isEmpty()) {
                warnings.accept("--include " + pattern + " adds no file. For one in an ignored folder, give its path"
                        + " from the root of the repository.");
            }
        }
        return staging;
    }

    /** Starts from the user's index, which knows what a sparse checkout lacks and which files are unchanged. */
    private LocalGit stage(LocalGit user, String prefix, FileSelection selection) throws IOException {
        Path index = scratch.resolve("index-" + ++indexes);
        if (Files.exists(user.pathInGit("index"))) {
            Files.copy(user.pathInGit("index"), index, StandardCopyOption.COPY_ATTRIBUTES);
        }
        Files.writeString(
                objects.resolve("info/alternates"),
                user.pathInGit("objects") + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        LocalGit staging =
                user.with("GIT_INDEX_FILE", index.toString()).with("GIT_OBJECT_DIRECTORY", objects.toString());
        update(staging, matching(staging, "--cached", selection.exclude()), "--force-remove");
        // A sparse checkout can have changed files outside its patterns, which git would otherwise pass over.
        staging.run("-c", "core.sparseCheckout=false", "add", "--update");
        update(staging, newFiles(staging, prefix, selection), "--add");
        List<String> entries = staging.items("ls-files", "-z", "--stage");
        update(
                staging,
                entries.stream()
                        .map(CheckoutStager::pathOf)
                        .filter(path -> isOwn(prefix + LocalGit.textOf(path)))
                        .toList(),
                "--force-remove");
        for (String entry : entries) {
            if (entry.startsWith(GITLINK) && !isOwn(prefix + LocalGit.textOf(pathOf(entry)))) {
                inline(user, staging, pathOf(entry), prefix, selection);
            }
        }
        return staging;
    }

    private List<String> newFiles(LocalGit staging, String prefix, FileSelection selection) {
        Set<String> usual = new LinkedHashSet<>(staging.items("ls-files", "-z", "--others", "--exclude-standard"));
        Set<String> included = included(staging, selection.include());
        Set<String> all = new LinkedHashSet<>(usual);
        all.addAll(included);
        matching(staging, "--others", selection.exclude()).forEach(all::remove);
        var fresh = new ArrayList<String>();
        for (String path : all) {
            String name = prefix + LocalGit.textOf(path);
            if (name.endsWith("/")) {
                warnings.accept(name + " is a repository of its own, and is left out.");
            } else if (!isOwn(name) && !OwnFiles.looksOwn(name)) {
                fresh.add(path);
                if (!included.contains(path)) {
                    untracked.add(name);
                }
            }
        }
        return fresh;
    }

    /** A bare name is not looked for inside ignored folders, where packages of other people have files of that name. */
    private static Set<String> included(LocalGit staging, List<String> patterns) {
        if (patterns.isEmpty()) {
            return Set.of();
        }
        var found = new LinkedHashSet<>(staging.items(
                words(List.of("ls-files", "-z", "--others", "--exclude-standard"), "--exclude=!", patterns)));
        found.retainAll(new HashSet<>(matching(staging, "--others", patterns)));
        found.addAll(matching(
                staging,
                "--others",
                patterns.stream()
                        .map(pattern -> FileSelection.isAnchored(pattern) ? pattern : "/" + pattern)
                        .toList()));
        return found;
    }

    private void inline(LocalGit user, LocalGit staging, String path, String prefix, FileSelection selection)
            throws IOException {
        String name = LocalGit.textOf(path);
        Path folder = user.directory().resolve(name);
        if (!Files.exists(folder.resolve(".git"))) {
            return;
        }
        LocalGit inner = stage(LocalGit.in(folder, user.environment()), prefix + name + "/", selection.within(name));
        var entries = new StringBuilder();
        for (String entry : inner.items("ls-files", "-z", "--stage")) {
            entries.append(entry, 0, entry.indexOf('\t') + 1).append(path + "/" + pathOf(entry) + "\0");
        }
        update(staging, List.of(path), "--force-remove");
        staging.feed(entries.toString(), "update-index", "-z", "--index-info");
    }

    /** The files of that kind that the patterns match, whatever git ignores. */
    private static List<String> matching(LocalGit git, String kind, List<String> patterns) {
        return patterns.isEmpty()
                ? List.of()
                : git.items(words(List.of("ls-files", "-z", kind, "--ignored"), "--exclude=", patterns));
    }

    private static String[] words(List<String> command, String option, List<String> values) {
        return Stream.concat(command.stream(), values.stream().map(value -> option + value))
                .toArray(String[]::new);
    }

    private static void update(LocalGit staging, List<String> paths, String how) {
        if (!paths.isEmpty()) {
            staging.feed(String.join("\0", paths) + "\0", "update-index", how, "--replace", "-z", "--stdin");
        }
    }

    private static String pathOf(String indexEntry) {
        return indexEntry.substring(indexEntry.indexOf('\t') + 1);
    }

    private boolean isOwn(String name) {
        return own.stream().anyMatch(mine -> (name + "/").startsWith(mine + "/"));
    }
}
