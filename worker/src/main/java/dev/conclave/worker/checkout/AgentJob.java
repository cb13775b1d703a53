package dev.conclave.worker.checkout;

import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.OutputFile;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An agent, in its own copy of the prepared workspace if the run has one. */
final class AgentJob implements Job {
    private static final String PATCH = "changes.patch";

    private final JobContext context;
    private final CheckoutSpec checkout;
    private final Driver agent;
    private volatile @Nullable PatchRepository patches;

    AgentJob(JobContext context, Driver agent) {
        this.context = context;
        this.agent = agent;
        checkout = context.checkout();
    }

    @Override
    public Outcome run() throws IOException, InterruptedException {
        if (context.session().assignment().hasCheckout()) {
            context.restore();
            PatchRepository forked = checkout.hasRepository() ? fork() : null;
            Files.createDirectories(context.session().directory());
            if (forked == null || checkout.start().isEmpty()) {
                context.start();
            } else {
                forked.disregard(context::start);
            }
            patches = forked;
        }
        return agent.run(context.session());
    }

    @Override
    public synchronized Product product() throws IOException, InterruptedException {
        PatchRepository repository = patches;
        if (repository == null) {
            return Product.NONE;
        }
        Path file = context.file(PATCH);
        List<Change> changes = repository.writePatch(file, context::say);
        long bytes = Files.size(file);
        if (bytes > context.session().assignment().limits().artifactBytes()) {
            throw new SetupException(
                    "The agent's changes take " + bytes + " bytes, more than limits.artifact_bytes allows."
                            + " Raise that, or list generated files in .gitignore.");
        }
        return new Product(ChangesJson.of(checkout.baseCommit(), changes), List.of(new OutputFile(PATCH, file, bytes)));
    }

    @Override
    public Product salvage() throws IOException, InterruptedException {
        return product();
    }

    @Override
    public synchronized boolean writeChangesSoFar(Path file) throws IOException, InterruptedException {
        PatchRepository repository = patches;
        if (repository != null) {
            repository.previewPatch(file);
        }
        return repository != null;
    }

    private PatchRepository fork() throws IOException, InterruptedException {
        PatchRepository opened = context.openLedger(checkout.baseCommit());
        SandboxGit git =
                SandboxGit.unconfigured(context.workspace(), context.workspace().resolve(".git"));
        String branch = "refs/heads/" + checkout.branch();
        git.run("update-ref", branch, checkout.baseCommit());
        git.run("symbolic-ref", "HEAD", branch);
        String name = context.session().assignment().agent();
        var settings = new StringBuilder("[user]\n\tname = " + name + "\n\temail = " + SandboxGit.emailOf(name)
                + "\n[push]\n\tdefault = current\n\tautoSetupRemote = true\n");
        if (checkout.name() == null) {
            // There is no upstream, so a push goes where it does no harm and the agent meets no error to work around.
            settings.append("[remote \"origin\"]\n\turl = " + WorkerJson.write(FileNames.text(opened.folder()))
                    + "\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n");
        }
        Files.writeString(context.workspace().resolve(".git/config"), settings, StandardOpenOption.APPEND);
        String inherited = checkout.patch();
        if (inherited != null) {
            opened.show(opened.changesOf(context.fetch(inherited)));
        }
        return opened;
    }
}
