package dev.conclave.gateway.tools;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.kit.events.Attempt;
import dev.conclave.protocol.RecordPhase;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.ToolCall;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One request of a tool, as the audit trail sees it. Closing it gives an allowed decision its outcome. */
final class ToolRecord implements AutoCloseable {
    private final AuditTrail trail;
    private final Attempt attempt;
    private final ToolCall.Builder facts;
    private final long start = System.nanoTime();
    private boolean open;

    ToolRecord(AuditTrail trail, Grant grant, String tool, String target, @Nullable Destination destination) {
        this.trail = trail;
        attempt = Attempt.of(grant);
        facts = ToolCall.newBuilder()
                .setRequestId(UUID.randomUUID().toString())
                .setName(tool)
                .setPhase(RecordPhase.DECISION)
                .setTarget(target)
                .setHost(destination == null ? null : destination.host().value());
    }

    /** Records the decision, and throws if it is a denial. */
    void enforce(PolicyDecision verdict) throws Refusal {
        record(verdict);
        if (verdict instanceof PolicyDecision.Denied denied) {
            throw Refusal.of(denied);
        }
    }

    void record(PolicyDecision verdict) throws Refusal {
        facts.setDecision(verdict.decision()).setDenial(verdict.denial()).setReason(verdict.reason());
        ToolCall decision = facts.build();
        open = verdict instanceof PolicyDecision.Allowed;
        facts.setReason("not carried out");
        trail.decide(trail.event(attempt, decision));
    }

    void answered(int status) {
        facts.setStatus(status);
    }

    void succeeded(String summary, @Nullable String sha256) {
        facts.setReason("completed").setOutputSummary(summary).setContentSha256(sha256);
    }

    /** Notes the fault, and makes the answer to it. */
    Refusal failed(String fault) {
        facts.setReason(fault);
        return new Refusal(502, "upstream_error", fault);
    }

    @Override
    public void close() {
        if (open) {
            facts.setPhase(RecordPhase.OUTCOME)
                    .setDurationMs(Duration.ofNanos(System.nanoTime() - start).toMillis());
            trail.conclude(trail.event(attempt, facts.build()));
        }
    }
}
