package dev.conclave.gateway.trail;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.kit.events.Attempt;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Grant;
import java.time.Duration;
import java.util.UUID;

/**
 * The one step that every request takes before the gateway acts: its verdict is recorded, and a denial is refused.
 * Closing it gives an allowed request exactly one outcome. A subclass only says what the two events look like.
 */
public abstract class RequestRecord implements AutoCloseable {
    protected final AuditTrail trail;
    protected final Attempt attempt;
    protected final String requestId = UUID.randomUUID().toString();

    private final long start = System.nanoTime();
    private boolean decided;
    private boolean owesOutcome;
    private String ending = "not carried out";

    protected RequestRecord(AuditTrail trail, Grant grant) {
        this.trail = trail;
        attempt = Attempt.of(grant);
    }

    protected abstract Event decision(PolicyDecision verdict);

    /** Publishes the outcome. */
    protected abstract void conclude(String ending, long durationMs);

    /** Returns only if the request is allowed and Kafka has that decision. */
    public final void enforce(PolicyDecision verdict) throws Refusal {
        record(verdict);
        if (verdict instanceof PolicyDecision.Denied denied) {
            throw Refusal.of(denied);
        }
    }

    /** Like {@link #enforce}, for a caller that words its own refusal. */
    public final void record(PolicyDecision verdict) throws Refusal {
        decided = true;
        owesOutcome = verdict instanceof PolicyDecision.Allowed;
        try {
            trail.decide(decision(verdict));
        } catch (Refusal unrecorded) {
            throw refused(unrecorded);
        }
    }

    /** Notes a refusal, and returns it. One that comes before the decision is itself the decision. */
    public final Refusal refused(Refusal refusal) throws Refusal {
        if (!decided) {
            record(refusal.asDenial());
        }
        endedWith(refusal.reason());
        return refusal;
    }

    /** Notes a fault of the other side, and makes the answer to it. */
    public final Refusal failed(String fault) throws Refusal {
        return refused(new Refusal(502, "upstream_error", fault));
    }

    /** Sets the reason that the outcome gives. */
    public final void endedWith(String reason) {
        ending = reason;
    }

    @Override
    public final void close() {
        if (owesOutcome) {
            owesOutcome = false;
            conclude(ending, Duration.ofNanos(System.nanoTime() - start).toMillis());
        }
    }
}
