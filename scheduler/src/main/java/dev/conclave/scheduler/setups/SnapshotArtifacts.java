package dev.conclave.scheduler.setups;

import dev.conclave.protocol.SnapshotNames;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import java.util.Optional;

/** Finds the parts of a prepared workspace among the artifacts of the job that prepared it. */
public final class SnapshotArtifacts {
    private SnapshotArtifacts() {}

    public static Optional<Artifact> setupLayerOf(AgentFinished preparation) {
        return named(SnapshotNames.SETUP_LAYER, preparation);
    }

    static Optional<Artifact> named(String name, AgentFinished preparation) {
        return preparation.getArtifacts().stream()
                .filter(artifact -> artifact.getName().equals(name))
                .findFirst();
    }
}
