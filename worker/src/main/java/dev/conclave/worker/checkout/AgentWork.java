package dev.conclave.worker.checkout;

import dev.conclave.worker.agent.Artifact;
import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An agent, in its own copy of the prepared workspace if the run has one. */
final class AgentWork implements Job {
    private static final String PATCH = "changes.patch";

    private final Site site;
    private final Checkout checkout;
    private final Driver agent;
    private @Nullable Ledger ledger;

    AgentWork(Site site, Driver agent) {
        this.site = site;
        this.agent = agent;
        checkout = site.checkout();
    }

    @Override
    public Outcome run() throws IOException, InterruptedException {
        if (site.session().assignment().hasCheckout()) {
            site.restore();
            if (checkout.hasRepository()) {
                ledger = fork();
            }
            Files.createDirectories(site.session().directory());
        }
        return agent.run(site.session());
    }

    @Override
    public Product product() throws IOException, InterruptedException {
        if (ledger == null) {
            return Product.NONE;
        }
        Path file = site.file(PATCH);
        List<Change> changes = ledger.writePatch(file, site::say);
        long bytes = Files.size(file);
        if (bytes > site.session().assignment().limits().artifactBytes()) {
            throw new SetupException(
                    "The agent's changes take " + bytes + " bytes, more than limits.artifact_bytes allows."
                            + " Raise that, or list generated files in .gitignore.");
        }
        return new Product(Tallies.of(checkout.baseCommit(), changes), List.of(new Artifact(PATCH, file, bytes)));
    }

    @Override
    public Product salvage() throws IOException, InterruptedException {
        return product();
    }

    private Ledger fork() throws IOException, InterruptedException {
        Ledger opened = site.openLedger(checkout.baseCommit());
        Git git = Git.unconfigured(site.workspace(), site.workspace().resolve(".git"));
        String branch = "refs/heads/" + checkout.branch();
        git.run("update-ref", branch, checkout.baseCommit());
        git.run("symbolic-ref", "HEAD", branch);
        String name = site.session().assignment().agent();
        var settings = new StringBuilder("[user]\n\tname = " + name + "\n\temail = " + Git.emailOf(name)
                + "\n[push]\n\tdefault = current\n\tautoSetupRemote = true\n");
        if (checkout.name() == null) {
            // There is no upstream, so a push goes where it does no harm and the agent meets no error to work around.
            settings.append("[remote \"origin\"]\n\turl = " + Json.write(FileNames.text(opened.folder()))
                    + "\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n");
        }
        Files.writeString(site.workspace().resolve(".git/config"), settings, StandardOpenOption.APPEND);
        String inherited = checkout.patch();
        if (inherited != null) {
            var _ = opened.apply(site.fetch(inherited), _ -> false);
        }
        return opened;
    }
}
