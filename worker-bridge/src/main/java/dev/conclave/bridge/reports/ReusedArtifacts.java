package dev.conclave.bridge.reports;

import dev.conclave.kit.text.Json;
import dev.conclave.protocol.SnapshotNames;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Grant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Lets the job that prepares a workspace hand over an earlier run's blobs without sending them again. It can name only
 * those that its grant offers it.
 */
public final class ReusedArtifacts {
    private final List<Artifact> offered;

    public ReusedArtifacts(Grant grant) {
        Checkout checkout = grant.getAssignment().getCheckout();
        offered = checkout == null
                ? List.of()
                : checkout.getCachedSetups().stream()
                        .flatMap(cached -> Stream.of(cached.getSnapshot(), cached.getSetupLayer()))
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList();
    }

    /** The verdict, with those that its output names among its artifacts. */
    public Event addedTo(Event verdict) {
        AgentFinished outcome = verdict.getAgentFinished();
        if (!offered.isEmpty() && outcome != null && outcome.getOutput() instanceof String output) {
            List<String> named = Json.MAPPER
                    .readTree(output)
                    .path(SnapshotNames.REUSED)
                    .valueStream()
                    .filter(JsonNode::isString)
                    .map(JsonNode::stringValue)
                    .toList();
            outcome.setArtifacts(Stream.concat(
                            offered.stream().filter(artifact -> named.contains(artifact.getSha256())),
                            outcome.getArtifacts().stream())
                    .toList());
        }
        return verdict;
    }
}
