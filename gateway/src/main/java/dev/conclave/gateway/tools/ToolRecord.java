package dev.conclave.gateway.tools;

import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.trail.RequestRecord;
import dev.conclave.protocol.RecordPhase;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.ToolCall;
import org.jspecify.annotations.Nullable;

/** The events of one request of a tool. */
public final class ToolRecord extends RequestRecord {
    private final ToolCall.Builder facts = ToolCall.newBuilder().setRequestId(requestId);

    public ToolRecord(AuditTrail trail, Grant grant, String tool, String target, @Nullable Destination destination) {
        super(trail, grant);
        facts.setName(tool)
                .setTarget(target)
                .setHost(destination == null ? null : destination.host().value());
    }

    public void answered(int status) {
        facts.setStatus(status);
    }

    public void succeeded(String summary, @Nullable String sha256) {
        facts.setOutputSummary(summary).setContentSha256(sha256);
        endedWith("completed");
    }

    @Override
    protected Event decision(PolicyDecision verdict) {
        facts.setDecision(verdict.decision()).setDenial(verdict.denial()).setReason(verdict.reason());
        return trail.event(attempt, facts.setPhase(RecordPhase.DECISION).build());
    }

    @Override
    protected void conclude(String ending, long durationMs) {
        facts.setPhase(RecordPhase.OUTCOME).setReason(ending).setDurationMs(durationMs);
        trail.conclude(trail.event(attempt, facts.build()));
    }
}
