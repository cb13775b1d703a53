package dev.conclave.cli.checkout;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The files of a patch that a sparse checkout leaves out. Agents get the whole repository, and {@code git apply} needs
 * a file to be there.
 */
record SparseFiles(LocalGit git, List<String> paths) {
    private static final String SKIPPED = "S ";

    /** Checks out those of the paths that are left out. */
    static SparseFiles bringIn(LocalGit git, List<String> patched) {
        Set<String> wanted = Set.copyOf(patched);
        var absent = new SparseFiles(
                git,
                git.items("ls-files", "-z", "-t").stream()
                        .filter(entry -> entry.startsWith(SKIPPED))
                        .map(entry -> entry.substring(SKIPPED.length()))
                        .filter(wanted::contains)
                        .filter(path -> !Files.exists(fileOf(git, path), LinkOption.NOFOLLOW_LINKS))
                        .toList());
        // Git overlooks a skipped file, and so would not show the patch's change to it.
        absent.feed("update-index", "--no-skip-worktree");
        absent.feed("checkout-index");
        return absent;
    }

    /** Leaves the checkout as it was found. */
    void takeOut() throws IOException {
        for (String path : paths) {
            Path file = fileOf(git, path);
            Files.deleteIfExists(file);
            File folder = file.toFile().getParentFile();
            while (folder != null && folder.delete()) {
                folder = folder.getParentFile();
            }
        }
        feed("update-index", "--skip-worktree");
    }

    private void feed(String... command) {
        if (!paths.isEmpty()) {
            git.feed(
                    String.join("\0", paths) + "\0",
                    Stream.concat(Stream.of(command), Stream.of("-z", "--stdin"))
                            .toArray(String[]::new));
        }
    }

    private static Path fileOf(LocalGit git, String path) {
        return git.directory().resolve(LocalGit.textOf(path));
    }
}
