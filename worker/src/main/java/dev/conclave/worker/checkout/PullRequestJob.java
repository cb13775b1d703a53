package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Commits the winner's patch on a branch of its own, pushes that, and opens a pull request. The task is its text.
 * Where an earlier run's pull request is still open, it adds a commit to that one instead.
 */
final class PullRequestJob implements Job {
    private static final String REMOTE_BRANCHES = "refs/remotes/origin/";

    private final JobContext context;
    private final CheckoutSpec checkout;

    PullRequestJob(JobContext context) {
        this.context = context;
        checkout = context.checkout();
    }

    @Override
    public Outcome run() throws IOException, InterruptedException {
        context.restore();
        PatchRepository patches = context.openLedger(checkout.baseCommit());
        String name = requireNonNull(checkout.name());
        String[] text = (context.session().assignment().task() + "\n\n").split("\n\n", 2);
        String target = target();
        SandboxGit git =
                context.git().with("GIT_DIR", FileNames.text(patches.folder())).signedBy("conclave");
        Path patch = context.fetch(requireNonNull(checkout.patch()));
        JsonFields earlier = checkout.fields().object("pull_request");
        if (earlier.text("url") != null && isOpen(name, earlier.text("url", ""))) {
            addTo(earlier, patches, git, patch);
            return new Outcome.Succeeded(Answer.plain(earlier.text("url", "")), null);
        }
        String tree = patches.treeWith(patch);
        String commit = git.feed(SandboxGit.bytesOf(text[0] + "\n"), "commit-tree", "-p", checkout.baseCommit(), tree);
        push(git, commit, requireNonNull(checkout.branch()));
        JsonFields request = JsonFields.EMPTY
                .with("title", text[0])
                .with("body", text[1].strip())
                .with("head", checkout.branch())
                .with("base", target)
                .with("draft", Boolean.TRUE.equals(checkout.fields().get("draft")));
        String url = open(name, request);
        label(name, url);
        return new Outcome.Succeeded(Answer.plain(url), null);
    }

    /** The branch that the run started from, or else the default one. */
    private String target() throws IOException, InterruptedException {
        String ref = Objects.requireNonNullElse(checkout.ref(), "HEAD").replaceFirst("^refs/heads/", "");
        for (String candidate : List.of(ref, "HEAD")) {
            Optional<String> found = context.git()
                    .attempt("rev-parse", "--verify", "--quiet", "--symbolic-full-name", REMOTE_BRANCHES + candidate);
            if (found.isPresent()) {
                return SandboxGit.textOf(found.get().substring(REMOTE_BRANCHES.length()));
            }
        }
        throw new SetupException("The repository has no default branch for a pull request to go to.");
    }

    /** Only what the follow-up changed is merged in, so that commits which people have added to the branch stay. */
    private void addTo(JsonFields pullRequest, PatchRepository patches, SandboxGit git, Path patch)
            throws IOException, InterruptedException {
        String branch = pullRequest.text("branch", "");
        git.call(
                context.session().timing(),
                "fetch",
                "--quiet",
                "--no-tags",
                remote(),
                "+refs/heads/" + branch + ":refs/conclave/tip");
        String tip = git.run("rev-parse", "refs/conclave/tip");
        String tree;
        try {
            String pushed = pullRequest.text("patch", "");
            tree = patches.treeWithDifference(
                    tip, pushed.equals(checkout.patch()) ? patch : context.fetch(pushed), patch);
        } catch (Program.FailedException e) {
            throw new SetupException(
                    "The changes conflict with commits that were added to " + branch + ":\n" + e.getMessage());
        }
        if (!tree.equals(git.run("rev-parse", tip + "^{tree}"))) {
            String title =
                    context.session().assignment().task().lines().findFirst().orElse("");
            push(git, git.feed(SandboxGit.bytesOf(title + "\n"), "commit-tree", "-p", tip, tree), branch);
        }
    }

    private void push(SandboxGit git, String commit, String branch) throws IOException, InterruptedException {
        try {
            git.call(context.session().timing(), "push", "--quiet", remote(), commit + ":refs/heads/" + branch);
        } catch (Program.FailedException e) {
            throw new SetupException("The push of " + branch + " was refused:\n" + e.getMessage());
        }
    }

    private String remote() {
        return context.remoteUrl(requireNonNull(checkout.name()));
    }

    private boolean isOpen(String name, String url) throws IOException {
        Reply reply = call(name, "pulls/" + numberIn(url), null);
        // Some forges do not serve a single pull request. There, the push decides.
        if (reply.status() != 200 && reply.status() != 404) {
            throw new SetupException(
                    "The forge answered " + reply.status() + " when it was asked about " + url + ": " + reply.text());
        }
        return !reply.json().text("state", "").equals("closed");
    }

    private String open(String name, JsonFields request) throws IOException {
        Reply reply = call(name, "pulls", request);
        String url = reply.json().text("html_url");
        if (reply.status() / 100 != 2 || url == null) {
            throw new SetupException("The branch " + checkout.branch() + " is pushed, but the forge answered "
                    + reply.status() + ": " + reply.text());
        }
        return url;
    }

    /** The pull request is open by now, so a refusal only gets a warning. */
    private void label(String name, String url) throws IOException {
        List<String> labels = checkout.texts("labels");
        if (!labels.isEmpty()) {
            Reply reply = call(name, "issues/" + numberIn(url) + "/labels", JsonFields.EMPTY.with("labels", labels));
            if (reply.status() / 100 != 2) {
                context.say("Warning: The pull request has no labels, since the forge answered " + reply.status() + ": "
                        + reply.text());
            }
        }
    }

    private static String numberIn(String url) {
        return url.substring(url.lastIndexOf('/') + 1);
    }

    private record Reply(int status, String text) {
        JsonFields json() {
            return JsonFields.of(WorkerJson.parse(text).orElse(null));
        }
    }

    /** A GET below the repository, or with a body a POST. */
    private Reply call(String name, String path, @Nullable JsonFields request) throws IOException {
        var connection = (HttpURLConnection) URI.create(context.grantedForge().apiUrl() + "/repos/" + name + "/" + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY);
        try {
            connection.setRequestProperty("Accept", "application/vnd.github+json");
            if (request != null) {
                byte[] body = WorkerJson.write(request).getBytes(UTF_8);
                connection.setRequestProperty("Content-Type", "application/json");
                connection.setDoOutput(true);
                // Unless it streams, a request that got no reply is sent again.
                connection.setFixedLengthStreamingMode(body.length);
                connection.getOutputStream().write(body);
            }
            int status = connection.getResponseCode();
            InputStream stream = status / 100 == 2 ? connection.getInputStream() : connection.getErrorStream();
            return new Reply(status, stream == null ? "" : new String(stream.readAllBytes(), UTF_8));
        } finally {
            connection.disconnect();
        }
    }
}
