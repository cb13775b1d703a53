package dev.conclave.worker.checkout;

import dev.conclave.protocol.WorkerVariables;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.forge.ForgeAccess;
import dev.conclave.worker.link.BlobDownloader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a job is done, and the steps that several jobs share. */
record JobContext(
        WorkerEnvironment sandbox,
        Session session,
        CheckoutSpec checkout,
        @Nullable ForgeAccess forge,
        StartCommand startCommand) {
    Path workspace() {
        return session.workspace();
    }

    /** A path for the job's own use, outside the workspace. */
    Path file(String name) throws IOException {
        return Files.createDirectories(folders().jobFiles()).resolve(name);
    }

    Path fetch(String sha256) throws IOException, InterruptedException {
        Path file = file(sha256);
        BlobDownloader.fetch(sandbox, sha256, file);
        return file;
    }

    /** Puts the sandbox's files as the prepare job left them. */
    void restore() throws IOException, InterruptedException {
        restore(checkout.snapshotBlobs());
    }

    void restore(List<String> blobs) throws IOException, InterruptedException {
        if (!unpackedBlobs().equals(blobs)) {
            for (String blob : blobs) {
                unpack(fetch(blob));
            }
        }
        SavedIndex.fitToUnpackedFiles(workspace());
    }

    /** The blobs that were in the sandbox from its start, where the node has given it a copy of its own. */
    List<String> unpackedBlobs() {
        String blobs = sandbox.inherited().get(WorkerVariables.UNPACKED);
        return blobs == null ? List.of() : List.of(blobs.split(" ", -1));
    }

    /** Runs the run's {@code start} command, unless it has run. */
    void start() throws IOException, InterruptedException {
        startCommand.run(file("start.log"));
    }

    SandboxFolders folders() {
        return SandboxFolders.of(sandbox);
    }

    PatchRepository openLedger(String baseCommit) throws IOException, InterruptedException {
        return PatchRepository.open(
                Files.createDirectories(folders().patchRepository()),
                workspace(),
                baseCommit,
                session.assignment().files().keySet(),
                checkout.ignore());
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

    private void unpack(Path file) throws IOException, InterruptedException {
        try (var snapshot = new Snapshot(file)) {
            if (!snapshot.fits(folders())) {
                say(
                        "Warning: What the setup made outside the workspace and the home is missing: it ran on another backend.");
            }
            snapshot.unpack(folders());
        }
        Files.delete(file);
    }
}
