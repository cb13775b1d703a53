package dev.conclave.scheduler.results;

import dev.conclave.protocol.CheckArtifacts;
import dev.conclave.protocol.WorkerNames;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import java.util.Optional;

/** The artifacts that the worker itself makes, under names that it keeps from the agent. */
public final class PatchArtifacts {
    private PatchArtifacts() {}

    /** Empty where nothing was changed. */
    public static Optional<Artifact> of(AgentFinished outcome) {
        return outcome.getChanges() == null
                ? Optional.empty()
                : named("changes.patch", outcome).filter(patch -> patch.getBytes() > 0);
    }

    public static Optional<Artifact> transcriptOf(AgentFinished outcome) {
        return named(WorkerNames.TRANSCRIPT, outcome);
    }

    public static Optional<Artifact> snapshotOf(AgentFinished preparation) {
        return named("snapshot.zip", preparation);
    }

    public static Optional<Artifact> baseTestsOf(AgentFinished preparation) {
        return named(CheckArtifacts.BASE_TESTS, preparation);
    }

    /** Empty where the check gave no verdict. */
    public static Optional<Artifact> findingsOf(AgentFinished check) {
        return check.getChanges() == null ? Optional.empty() : named(CheckArtifacts.FINDINGS, check);
    }

    private static Optional<Artifact> named(String name, AgentFinished outcome) {
        return outcome.getArtifacts().stream()
                .filter(artifact -> artifact.getName().equals(name))
                .findFirst();
    }
}
