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
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Commits the winner's patch on a branch of its own, pushes that, and opens a pull request. The task is its text. */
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
        String tree = patches.treeWith(context.fetch(requireNonNull(checkout.patch())));
        String commit = git.feed(SandboxGit.bytesOf(text[0] + "\n"), "commit-tree", "-p", checkout.baseCommit(), tree);
        try {
            git.call(
                    context.session().timing(),
                    "push",
                    "--quiet",
                    context.remoteUrl(name),
                    commit + ":refs/heads/" + checkout.branch());
        } catch (Program.FailedException e) {
            throw new SetupException("The push of " + checkout.branch() + " was refused:\n" + e.getMessage());
        }
        JsonFields request = JsonFields.EMPTY
                .with("title", text[0])
                .with("body", text[1].strip())
                .with("head", checkout.branch())
                .with("base", target);
        return new Outcome.Succeeded(Answer.plain(open(name, request)), null);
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

    private String open(String name, JsonFields request) throws IOException {
        var connection = (HttpURLConnection) URI.create(context.grantedForge().apiUrl() + "/repos/" + name + "/pulls")
                .toURL()
                .openConnection(Proxy.NO_PROXY);
        try {
            byte[] body = WorkerJson.write(request).getBytes(UTF_8);
            connection.setRequestProperty("Content-Type", "application/json");
            connection.setRequestProperty("Accept", "application/vnd.github+json");
            connection.setDoOutput(true);
            // Unless it streams, a request that got no reply is sent again.
            connection.setFixedLengthStreamingMode(body.length);
            connection.getOutputStream().write(body);
            int status = connection.getResponseCode();
            InputStream stream = status / 100 == 2 ? connection.getInputStream() : connection.getErrorStream();
            String reply = stream == null ? "" : new String(stream.readAllBytes(), UTF_8);
            String url = JsonFields.of(WorkerJson.parse(reply).orElse(null)).text("html_url");
            if (status / 100 != 2 || url == null) {
                throw new SetupException("The branch " + checkout.branch() + " is pushed, but the forge answered "
                        + status + ": " + reply);
            }
            return url;
        } finally {
            connection.disconnect();
        }
    }
}
