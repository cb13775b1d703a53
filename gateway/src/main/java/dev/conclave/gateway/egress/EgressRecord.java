package dev.conclave.gateway.egress;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.kit.events.Attempt;
import dev.conclave.schemas.Egress;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Grant;
import java.net.InetAddress;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One request through the proxy, as the audit trail sees it: a decision, and for an allowed one an outcome. */
final class EgressRecord {
    final AtomicLong bytesIn = new AtomicLong();
    final AtomicLong bytesOut = new AtomicLong();

    private final AuditTrail trail;
    private final Attempt attempt;
    private final Egress.Builder facts;
    private final long start = System.nanoTime();

    EgressRecord(AuditTrail trail, Grant grant, String method, Destination destination, @Nullable String path) {
        this.trail = trail;
        attempt = Attempt.of(grant);
        facts = Egress.newBuilder()
                .setRequestId(UUID.randomUUID().toString())
                .setMethod(method)
                .setHost(destination.host().value())
                .setPort(destination.port())
                .setPath(path);
    }

    void decide(EgressDecision decision) throws Refusal {
        decision.addresses().stream().findFirst().ifPresent(this::dialled);
        note(decision.verdict());
        trail.decide(trail.event(attempt, EventTypes.EGRESS, facts.build()));
    }

    void dialled(InetAddress address) {
        facts.setAddress(address.getHostAddress());
    }

    void answered(int status) {
        facts.setStatus(status);
    }

    /** What was allowed by its name has turned out to be something else. */
    void overturn(PolicyDecision.Denied denied) {
        note(denied);
    }

    void close(String reason) {
        facts.setReason(reason)
                .setBytesIn(bytesIn.get())
                .setBytesOut(bytesOut.get())
                .setDurationMs(Duration.ofNanos(System.nanoTime() - start).toMillis());
        trail.conclude(trail.event(attempt, EventTypes.EGRESS_CLOSED, facts.build()));
    }

    private void note(PolicyDecision verdict) {
        facts.setDecision(verdict.decision()).setDenial(verdict.denial()).setReason(verdict.reason());
    }
}
