package dev.conclave.worker.checkout;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Fills an empty workspace with the commit that the whole run starts from. */
final class BaseCheckout {
    /** @param contents differs between any two checkouts of a hosted repository that differ */
    record Pinned(String commit, String contents) {}

    private final JobContext context;
    private final Timing timing;
    private final SandboxGit git;
    private final List<String> missing = new ArrayList<>();

    private BaseCheckout(JobContext context) {
        this.context = context;
        timing = context.session().timing();
        // Large files are fetched afterwards, where a refusal is only a warning.
        git = context.git().with("GIT_LFS_SKIP_SMUDGE", "1");
    }

    /** With neither a name nor a bundle, the commit is made of what the workspace holds. */
    static Pinned checkOut(JobContext context) throws IOException, InterruptedException {
        return new BaseCheckout(context).checkOut();
    }

    private Pinned checkOut() throws IOException, InterruptedException {
        git.run("init", "--quiet", "--template=");
        Files.writeString(
                Files.createDirectories(context.workspace().resolve(".git/info"))
                        .resolve("attributes"),
                SandboxGit.NO_CONVERSION);
        Files.write(
                context.workspace().resolve(".git/info/exclude"),
                context.checkout().ignore());
        // A collection in the background would outlive the job, and change files while they are packed.
        git.run("config", "gc.auto", "0");
        String name = context.checkout().name();
        String bundle = context.checkout().bundle();
        String commit;
        if (name != null) {
            commit = fromForge(name);
        } else {
            commit = bundle == null ? fromWorkspace() : fromBundle(bundle);
        }
        git.run("checkout", "--quiet", "--detach", commit);
        if (Files.exists(context.workspace().resolve(".gitmodules"))
                && git.items("ls-files", "-z", "--stage").stream().anyMatch(entry -> entry.startsWith("160000 "))) {
            fetchIfHosted("Submodules", "submodule", "--quiet", "update", "--init", "--recursive");
        }
        if (git.attempt("grep", "--quiet", "filter=lfs", "--", "*.gitattributes")
                .isPresent()) {
            fetchIfHosted("LFS files", "lfs", "pull");
        }
        return new Pinned(commit, commit + missing + git.run("for-each-ref"));
    }

    private String fromForge(String name) throws IOException, InterruptedException {
        git.run("remote", "add", "origin", context.remoteUrl(name));
        try {
            git.call(timing, "fetch", "--quiet", "--tags", "origin");
        } catch (Program.FailedException e) {
            throw new SetupException("The repository " + name + " could not be fetched:\n" + e.getMessage());
        }
        try {
            git.call(timing, "remote", "set-head", "origin", "--auto");
        } catch (Program.FailedException _) {
            // An empty repository has no default branch. Where one is needed, that is reported below.
        }
        String ref = context.checkout().ref();
        if (ref == null && git.run("for-each-ref", "--count=1").isEmpty()) {
            return fromWorkspace();
        }
        List<String> candidates = ref == null
                ? List.of("refs/remotes/origin/HEAD")
                : List.of("refs/remotes/origin/" + ref.replaceFirst("^refs/heads/", ""), ref);
        for (String candidate : candidates) {
            Optional<String> commit = commitOf(candidate);
            if (commit.isPresent()) {
                return commit.get();
            }
        }
        throw new SetupException("The repository " + name + " has no "
                + (ref == null ? "default branch" : "branch, tag or commit '" + ref + "'")
                + ". Name one in repository.ref.");
    }

    private String fromBundle(String sha256) throws IOException, InterruptedException {
        Path file = context.fetch(sha256);
        var heads = new LinkedHashMap<String, String>();
        var tags = new StringBuilder();
        try {
            for (String line :
                    git.run("bundle", "unbundle", FileNames.text(file)).lines().toList()) {
                String[] head = line.split(" ", 2);
                heads.put(head[1].replaceFirst("^refs/(heads|tags)/", ""), head[0]);
                if (head[1].startsWith("refs/tags/")) {
                    tags.append("update " + head[1] + " " + head[0] + "\n");
                }
            }
            git.feed(tags.toString(), "update-ref", "--stdin");
        } catch (Program.FailedException e) {
            throw new SetupException(
                    "The bundle cannot be used. Make a whole one, as with 'git bundle create FILE HEAD':\n"
                            + e.getMessage());
        }
        Files.delete(file);
        String usual = heads.size() == 1 ? heads.firstEntry().getKey() : "HEAD";
        String ref = Objects.requireNonNullElse(context.checkout().ref(), usual);
        return commitOf(heads.getOrDefault(ref.replaceFirst("^refs/(heads|tags)/", ""), ref))
                .orElseThrow(() -> new SetupException("The bundle has no branch, tag or commit '" + ref
                        + "'. Name one in repository.ref: " + SandboxGit.textOf(String.join(", ", heads.keySet()))));
    }

    private String fromWorkspace() throws IOException, InterruptedException {
        git.run("add", "--all", "--force");
        return git.signedBy("conclave").run("commit-tree", "-m", "Start", git.run("write-tree"));
    }

    private Optional<String> commitOf(String revision) throws IOException, InterruptedException {
        return git.attempt("rev-parse", "--verify", "--quiet", revision + "^{commit}");
    }

    private void fetchIfHosted(String what, String... arguments) throws IOException, InterruptedException {
        if (context.checkout().name() == null) {
            context.say("Warning: " + what + " are missing, since a bundle does not hold them.");
            return;
        }
        try {
            context.git().call(timing, arguments);
        } catch (Program.FailedException e) {
            missing.add(what);
            context.say(
                    "Warning: " + what + " are missing. They need their repositories in the profile's git.repositories,"
                            + " and for LFS an image with git-lfs.\n" + e.getMessage());
        }
    }
}
