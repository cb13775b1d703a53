package dev.conclave.cli.checkout;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Makes one bundle of a checkout, with its uncommitted changes as a further commit. The index, the objects and the ref
 * that this takes are written to a scratch folder. The same checkout gives the same bytes, so a run can be sent twice.
 */
final class Bundler {
    private final LocalGit user;
    private final LocalGit staging;
    private final List<String> own;
    private final Path scratch;
    private final Path store;
    private final Consumer<String> warnings;

    Bundler(LocalGit user, List<String> own, Path scratch, Consumer<String> warnings) {
        this.user = user;
        this.own = own;
        this.scratch = scratch;
        this.warnings = warnings;
        store = scratch.resolve("store.git");
        staging = user.with("GIT_INDEX_FILE", scratch.resolve("index").toString())
                .with("GIT_OBJECT_DIRECTORY", store.resolve("objects").toString());
    }

    Path write() throws IOException {
        LocalGit packer = user.with("GIT_DIR", store.toString());
        packer.run("init", "--quiet", "--bare", "--template=");
        Files.writeString(store.resolve("objects/info/alternates"), pathInGit("objects") + "\n");
        packer.run("update-ref", "--no-deref", "HEAD", commitOf(stage()));
        Path bundle = scratch.resolve("repository.bundle");
        packer.run("-c", "pack.threads=1", "bundle", "create", bundle.toString(), "HEAD");
        return bundle;
    }

    /** Starts from the user's index, which knows what a sparse checkout lacks and which files are unchanged. */
    private String stage() throws IOException {
        Path index = pathInGit("index");
        if (Files.exists(index)) {
            Files.copy(index, scratch.resolve("index"), StandardCopyOption.COPY_ATTRIBUTES);
        }
        staging.run("add", "--update");
        var fresh = new ArrayList<String>();
        for (String path : staging.items("ls-files", "-z", "--others", "--exclude-standard")) {
            String name = LocalGit.textOf(path);
            if (name.endsWith("/")) {
                warnings.accept(name + " is a repository of its own, and is left out.");
            } else if (!isOwn(name) && !OwnFiles.looksOwn(name)) {
                fresh.add(path);
            }
        }
        update(fresh, "--add");
        update(
                staging.items("ls-files", "-z").stream()
                        .filter(path -> isOwn(LocalGit.textOf(path)))
                        .toList(),
                "--force-remove");
        return staging.run("write-tree");
    }

    private String commitOf(String tree) {
        LocalGit.Ending head = user.attempt("rev-parse", "--verify", "--quiet", "HEAD");
        if (!head.succeeded() || !mayShareHistory()) {
            return commit("Start", "@1 +0000", tree);
        }
        if (user.run("rev-parse", "HEAD^{tree}").equals(tree)) {
            return head.output();
        }
        String time =
                user.run("rev-list", "--max-count=1", "--timestamp", "HEAD").split(" ", 2)[0];
        return commit("Uncommitted changes", "@" + time + " +0000", "-p", head.output(), tree);
    }

    private boolean mayShareHistory() {
        if (user.run("rev-parse", "--is-shallow-repository").equals("true")
                || user.attempt("config", "--get-regexp", "^remote\\..*\\.promisor$")
                        .succeeded()) {
            return false; // Only a part of it is here, and a bundle cannot say so.
        }
        if (own.isEmpty()
                || user.feed(
                                "HEAD\n--\n" + LocalGit.bytesOf(String.join("\n", own)) + "\n",
                                "rev-list",
                                "--max-count=1",
                                "--full-history",
                                "--stdin")
                        .isEmpty()) {
            return true;
        }
        warnings.accept(
                "The history holds Conclave's own configuration or secrets, so agents get the files without it.");
        return false;
    }

    private String commit(String message, String date, String... parentAndTree) {
        LocalGit signed = staging;
        for (String role : List.of("GIT_AUTHOR_", "GIT_COMMITTER_")) {
            signed = signed.with(role + "NAME", "conclave")
                    .with(role + "EMAIL", "conclave@conclave.invalid")
                    .with(role + "DATE", date);
        }
        return signed.feed(
                message + "\n",
                Stream.concat(Stream.of("commit-tree", "--no-gpg-sign"), Stream.of(parentAndTree))
                        .toArray(String[]::new));
    }

    private void update(List<String> paths, String how) {
        if (!paths.isEmpty()) {
            staging.feed(String.join("\0", paths) + "\0", "update-index", how, "--replace", "-z", "--stdin");
        }
    }

    private boolean isOwn(String name) {
        return own.stream().anyMatch(mine -> (name + "/").startsWith(mine + "/"));
    }

    private Path pathInGit(String name) {
        return user.directory().resolve(LocalGit.textOf(user.run("rev-parse", "--git-path", name)));
    }
}
