package dev.conclave.cli.checkout;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Makes one bundle of a checkout, with its uncommitted changes as a further commit. The index, the objects and the refs
 * that this takes are written to a scratch folder. The same checkout gives the same bytes, so a run can be sent twice.
 */
final class Bundler {
    private final LocalGit user;
    private final List<String> own;
    private final FileSelection selection;
    private final Path scratch;
    private final Consumer<String> warnings;

    Bundler(LocalGit user, List<String> own, FileSelection selection, Path scratch, Consumer<String> warnings) {
        this.user = user;
        this.own = own;
        this.selection = selection;
        this.scratch = scratch;
        this.warnings = warnings;
    }

    Path write() throws IOException {
        Path store = scratch.resolve("store.git");
        LocalGit packer = user.with("GIT_DIR", store.toString());
        packer.run("init", "--quiet", "--bare", "--template=");
        LocalGit staging = new CheckoutStager(own, scratch, store.resolve("objects"), warnings).stage(user, selection);
        String tree = staging.run("write-tree");
        LocalGit.Ending head = user.attempt("rev-parse", "--verify", "--quiet", "HEAD");
        String commit;
        if (head.succeeded() && mayShareHistory()) {
            commit = commitOn(head.output(), tree, staging);
            copyTags(packer);
        } else {
            commit = commit(staging, "Start", "@1 +0000", tree);
        }
        packer.run("update-ref", "--no-deref", "HEAD", commit);
        Path bundle = scratch.resolve("repository.bundle");
        packer.run("-c", "pack.threads=1", "bundle", "create", bundle.toString(), "HEAD", "--tags");
        return bundle;
    }

    private String commitOn(String head, String tree, LocalGit staging) {
        if (user.run("rev-parse", "HEAD^{tree}").equals(tree)) {
            return head;
        }
        String time =
                user.run("rev-list", "--max-count=1", "--timestamp", "HEAD").split(" ", 2)[0];
        return commit(staging, "Uncommitted changes", "@" + time + " +0000", "-p", head, tree);
    }

    /** Those that the history reaches, for a build that asks {@code git describe}. Another would bring its own history. */
    private void copyTags(LocalGit packer) {
        String orders =
                user.run("for-each-ref", "--merged=HEAD", "--format=create %(refname) %(objectname)", "refs/tags");
        if (!orders.isEmpty()) {
            packer.feed(orders + "\n", "update-ref", "--stdin");
        }
    }

    private boolean mayShareHistory() {
        if (user.run("rev-parse", "--is-shallow-repository").equals("true")
                || user.attempt("config", "--get-regexp", "^remote\\..*\\.promisor$")
                        .succeeded()) {
            return false; // Only a part of it is here, and a bundle cannot say so.
        }
        if (historyHolds(user, own)) {
            warnings.accept(
                    "The history holds Conclave's own configuration or secrets, so agents get the files without it.");
            return false;
        }
        if (historyHolds(user.with("GIT_LITERAL_PATHSPECS", "0"), selection.excludedPathspecs())) {
            warnings.accept("The history holds files that are excluded, so agents get the other files without it.");
            return false;
        }
        return true;
    }

    private static boolean historyHolds(LocalGit git, List<String> pathspecs) {
        return !pathspecs.isEmpty()
                && !git.feed(
                                "HEAD\n--\n" + LocalGit.bytesOf(String.join("\n", pathspecs)) + "\n",
                                "rev-list",
                                "--max-count=1",
                                "--full-history",
                                "--stdin")
                        .isEmpty();
    }

    private static String commit(LocalGit staging, String message, String date, String... parentAndTree) {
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
}
