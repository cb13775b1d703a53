package dev.conclave.worker.checkout;

import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.forge.ForgeAccess;
import dev.conclave.worker.link.BlobDownloader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a job is done, and the steps that several jobs share. */
record JobContext(
        WorkerEnvironment sandbox,
        Session session,
        CheckoutSpec checkout,
        @Nullable ForgeAccess forge) {
    Path workspace() {
        return session.workspace();
    }

    /** A path for the job's own use, outside the workspace. */
    Path file(String name) throws IOException {
        return Files.createDirectories(sandbox.state().resolve("checkout")).resolve(name);
    }

    Path fetch(String sha256) throws IOException, InterruptedException {
        Path file = file(sha256);
        BlobDownloader.fetch(sandbox, sha256, file);
        return file;
    }

    /** Puts the workspace and the home as the prepare job left them. */
    void restore() throws IOException, InterruptedException {
        Path snapshot = fetch(checkout.snapshot());
        Snapshot.unpack(snapshot, roots());
        Files.delete(snapshot);
    }

    Map<String, Path> roots() {
        return Map.of(
                "workspace",
                workspace(),
                "home",
                FileNames.of(requireNonNull(sandbox.inherited().get("HOME"))));
    }

    PatchRepository openLedger(String baseCommit) throws IOException, InterruptedException {
        return PatchRepository.open(
                file("origin.git"),
                workspace(),
                baseCommit,
                session.assignment().files().keySet());
    }

    /** Git in the workspace's own repository, as the agent would run it. */
    SandboxGit git() {
        return new SandboxGit(workspace(), session.environment());
    }

    String remoteUrl(String repository) {
        return grantedForge().remoteUrl(repository);
    }

    ForgeAccess grantedForge() {
        if (forge == null) {
            throw new SetupException("The grant names no repository. Add it to the profile's git.repositories.");
        }
        return forge;
    }

    void say(String text) {
        session.transcript().add(AgentMessage.of(AgentMessage.Kind.TEXT, text));
    }
}
