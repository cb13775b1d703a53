package dev.conclave.worker.checkout;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.WorkerVariables;
import dev.conclave.worker.agent.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Fills a sandbox that a manager then keeps, to give copies of it to a run's attempts. It is done by a worker so that
 * what a setup has packed is never opened outside a sandbox.
 */
public final class SnapshotUnpacker {
    private SnapshotUnpacker() {}

    /** Unpacks the files of those names in the state folder, in order, and removes them. */
    public static void unpack(List<String> names, Map<String, String> variables)
            throws IOException, InterruptedException {
        SandboxFolders folders = SandboxFolders.of(
                FileNames.of(requireNonNull(variables.get(WorkerVariables.WORKSPACE))),
                FileNames.of(requireNonNull(variables.get(WorkerVariables.STATE))),
                variables);
        for (String name : names) {
            Path file = folders.state().resolve(name);
            try (var snapshot = new Snapshot(file)) {
                if (!snapshot.canComeFirst() || !snapshot.fits(folders)) {
                    throw new IOException("It was made by an earlier release, or on another backend.");
                }
                snapshot.unpack(folders);
            }
            Files.delete(file);
        }
        SavedIndex.fitToUnpackedFiles(folders.workspace());
        if (Files.exists(SavedIndex.in(folders.workspace()))) {
            PatchRepository.stock(folders.patchRepository(), folders.workspace());
        }
    }
}
