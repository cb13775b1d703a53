package dev.conclave.worker.checkout;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.WorkerVariables;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.WorkerEnvironment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The places in which a setup can leave files.
 *
 * @param system the other folders that are this sandbox's alone, as {@link WorkerVariables#PRIVATE_FOLDERS} lists them
 */
record SandboxFolders(Path workspace, Path home, Path state, String system) {
    static SandboxFolders of(WorkerEnvironment sandbox) {
        return of(sandbox.workspace(), sandbox.state(), sandbox.inherited());
    }

    static SandboxFolders of(Path workspace, Path state, Map<String, String> variables) {
        return new SandboxFolders(
                workspace,
                FileNames.of(requireNonNull(variables.get("HOME"))),
                state,
                variables.getOrDefault(WorkerVariables.PRIVATE_FOLDERS, ""));
    }

    /** For the files that a job makes for itself. */
    Path jobFiles() {
        return state.resolve("checkout");
    }

    /** Where the {@link PatchRepository} is. */
    Path patchRepository() {
        return jobFiles().resolve("origin.git");
    }

    TreeListing listSystem() throws IOException {
        return TreeListing.ofAll(
                Stream.of(system.split(":", -1))
                        .filter(folder -> !folder.isEmpty())
                        .map(FileNames::of)
                        .toList(),
                List.of(workspace, home, state));
    }
}
