package dev.conclave.gateway.git.wire;

import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.trail.RequestRecord;
import dev.conclave.protocol.RecordPhase;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.GitOperation;
import dev.conclave.schemas.Grant;
import org.jspecify.annotations.Nullable;

/** The events of one request of git. */
final class GitRecord extends RequestRecord {
    private final GitOperation.Builder facts = GitOperation.newBuilder().setRequestId(requestId);

    GitRecord(AuditTrail trail, Grant grant, GitRequest request, @Nullable String credential) {
        super(trail, grant);
        facts.setRepository(request.repository().key())
                .setOperation(request.operation())
                .setCredential(credential);
    }

    /** For details that become known on the way. */
    GitOperation.Builder facts() {
        return facts;
    }

    void fetchedUpstream() {
        facts.setFetchedUpstream(true);
    }

    /** This stands even if the client goes away before it has the reply. */
    void succeeded() {
        facts.setSucceeded(true);
    }

    @Override
    protected Event decision(PolicyDecision verdict) {
        facts.setDecision(verdict.decision()).setReason(verdict.reason());
        return trail.event(attempt, facts.setPhase(RecordPhase.DECISION).build());
    }

    @Override
    protected void conclude(String ending, long durationMs) {
        facts.setPhase(RecordPhase.OUTCOME).setReason(facts.getSucceeded() ? "completed" : ending);
        trail.conclude(trail.event(attempt, facts.setDurationMs(durationMs).build()));
    }
}
