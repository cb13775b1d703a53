package dev.conclave.gateway.git.wire;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.kit.events.Attempt;
import dev.conclave.protocol.RecordPhase;
import dev.conclave.schemas.GitOperation;
import dev.conclave.schemas.Grant;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One request of git, as the audit trail sees it. Closing it gives an allowed decision its outcome. */
final class GitRecord implements AutoCloseable {
    private final AuditTrail trail;
    private final Attempt attempt;
    private final GitOperation.Builder facts;
    private final long start = System.nanoTime();
    private boolean decided;
    private boolean open;

    GitRecord(AuditTrail trail, Grant grant, GitRequest request, @Nullable String credential) {
        this.trail = trail;
        attempt = Attempt.of(grant);
        facts = GitOperation.newBuilder()
                .setRequestId(UUID.randomUUID().toString())
                .setPhase(RecordPhase.DECISION)
                .setRepository(request.repository().key())
                .setOperation(request.operation())
                .setCredential(credential);
    }

    /** For details that become known on the way. */
    GitOperation.Builder facts() {
        return facts;
    }

    /** Records the decision, and throws if it is a denial. */
    void enforce(PolicyDecision verdict) throws Refusal {
        record(verdict);
        if (verdict instanceof PolicyDecision.Denied denied) {
            throw Refusal.of(denied);
        }
    }

    void record(PolicyDecision verdict) throws Refusal {
        GitOperation decision = facts.setDecision(verdict.decision())
                .setReason(verdict.reason())
                .build();
        decided = true;
        open = verdict instanceof PolicyDecision.Allowed;
        facts.setReason("not carried out");
        trail.decide(trail.event(attempt, decision));
    }

    void fetchedUpstream() {
        facts.setFetchedUpstream(true);
    }

    void succeeded() {
        facts.setSucceeded(true).setReason("completed");
    }

    /** A fault before the decision is itself the decision. */
    void failed(String fault) throws Refusal {
        if (!decided) {
            record(new PolicyDecision.Denied("fault", fault));
        } else if (!facts.getSucceeded()) {
            facts.setReason(fault);
        }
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
