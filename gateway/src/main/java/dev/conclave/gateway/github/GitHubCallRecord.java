package dev.conclave.gateway.github;

import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.trail.RequestRecord;
import dev.conclave.protocol.RecordPhase;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.GitHubCall;
import dev.conclave.schemas.Grant;

/** The events of one call of GitHub's API. */
final class GitHubCallRecord extends RequestRecord {
    private final GitHubCall.Builder facts = GitHubCall.newBuilder().setRequestId(requestId);

    GitHubCallRecord(AuditTrail trail, Grant grant, String target) {
        super(trail, grant);
        facts.setOperation("other").setTarget(target);
    }

    /** For details that become known on the way. */
    GitHubCall.Builder facts() {
        return facts;
    }

    @Override
    protected Event decision(PolicyDecision verdict) {
        facts.setDecision(verdict.decision()).setReason(verdict.reason());
        return trail.event(attempt, facts.setPhase(RecordPhase.DECISION).build());
    }

    @Override
    protected void conclude(String ending, long durationMs) {
        facts.setPhase(RecordPhase.OUTCOME).setReason(ending).setDurationMs(durationMs);
        trail.conclude(trail.event(attempt, facts.build()));
    }
}
