package dev.conclave.gateway.egress;

import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.trail.RequestRecord;
import dev.conclave.schemas.Egress;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Grant;
import java.net.InetAddress;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The events of one request through the proxy. */
final class EgressRecord extends RequestRecord {
    final AtomicLong bytesIn = new AtomicLong();
    final AtomicLong bytesOut = new AtomicLong();

    private final Egress.Builder facts = Egress.newBuilder().setRequestId(requestId);

    EgressRecord(AuditTrail trail, Grant grant, String method, Destination destination, @Nullable String path) {
        super(trail, grant);
        facts.setMethod(method)
                .setHost(destination.host().value())
                .setPort(destination.port())
                .setPath(path);
    }

    void dialled(InetAddress address) {
        facts.setAddress(address.getHostAddress());
    }

    void answered(int status) {
        facts.setStatus(status);
    }

    /** The outcome carries a later verdict, for what was allowed by its name and turned out to be something else. */
    void note(PolicyDecision verdict) {
        facts.setDecision(verdict.decision()).setDenial(verdict.denial()).setReason(verdict.reason());
    }

    @Override
    protected Event decision(PolicyDecision verdict) {
        note(verdict);
        return trail.event(attempt, EventTypes.EGRESS, facts.build());
    }

    @Override
    protected void conclude(String ending, long durationMs) {
        facts.setReason(ending)
                .setBytesIn(bytesIn.get())
                .setBytesOut(bytesOut.get())
                .setDurationMs(durationMs);
        trail.conclude(trail.event(attempt, EventTypes.EGRESS_CLOSED, facts.build()));
    }
}
