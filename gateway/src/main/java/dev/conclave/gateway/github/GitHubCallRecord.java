package dev.conclave.gateway.github;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.kit.events.Attempt;
import dev.conclave.protocol.RecordPhase;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.GitHubCall;
import dev.conclave.schemas.Grant;
import java.time.Duration;
import java.util.UUID;

/** One call of GitHub's API, as the audit trail sees it. Closing it gives an allowed decision its outcome. */
final class GitHubCallRecord implements AutoCloseable {
    private final AuditTrail trail;
    private final Attempt attempt;
    private final GitHubCall.Builder facts;
    private final long start = System.nanoTime();
    private boolean decided;
    private boolean open;

    GitHubCallRecord(AuditTrail trail, Grant grant, String target) {
        this.trail = trail;
        attempt = Attempt.of(grant);
        facts = GitHubCall.newBuilder()
                .setRequestId(UUID.randomUUID().toString())
                .setPhase(RecordPhase.DECISION)
                .setOperation("other")
                .setTarget(target);
    }

    /** For details that become known on the way. */
    GitHubCall.Builder facts() {
        return facts;
    }

    /** A fault before the decision is itself the decision. */
    void refused(Refusal refusal) throws Refusal {
        if (decided) {
            facts.setReason(refusal.reason());
        } else {
            record(refusal.asDenial());
        }
    }

    void record(PolicyDecision verdict) throws Refusal {
        decided = true;
        open = verdict instanceof PolicyDecision.Allowed;
        Event decision = trail.event(
                attempt,
                facts.setDecision(verdict.decision())
                        .setReason(verdict.reason())
                        .build());
        facts.setReason("not carried out");
        trail.decide(decision);
    }

    @Override
    public void close() {
        if (open) {
            Duration taken = Duration.ofNanos(System.nanoTime() - start);
            trail.conclude(trail.event(
                    attempt,
                    facts.setPhase(RecordPhase.OUTCOME)
                            .setDurationMs(taken.toMillis())
                            .build()));
        }
    }
}
