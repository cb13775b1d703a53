package dev.conclave.gateway.egress;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.HostPolicy;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.schemas.Approval;
import dev.conclave.schemas.Grant;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * Holds a request while the run's owner is asked for its host. The answer comes as a new grant from the scheduler, which
 * also ends a question that nobody answers. It looks up no name.
 */
public final class ApprovalGate {
    private static final Duration PAUSE = Duration.ofMillis(50);

    /** For a scheduler that is late, or away. */
    private static final Duration MARGIN = Duration.ofSeconds(10);

    private final HostPolicy hosts;
    private final GrantView grants;
    private final AuditTrail trail;

    public ApprovalGate(HostPolicy hosts, GrantView grants, AuditTrail trail) {
        this.hosts = hosts;
        this.grants = grants;
        this.trail = trail;
    }

    /** The grant to judge the request by: the same one at once, or the one that stands after the wait. */
    public Grant pass(Grant grant, Destination destination, ConnectionScope scope) throws IOException, Refusal {
        if (!hosts.awaitsApproval(grant.getPolicy(), destination)) {
            return grant;
        }
        trail.hold(Attempt.of(grant), new Approval(destination.host().value(), destination.port(), null));
        long end = System.nanoTime()
                + MARGIN.plusSeconds(grant.getPolicy().getAskSeconds()).toNanos();
        Grant current = grant;
        while (hosts.awaitsApproval(current.getPolicy(), destination) && System.nanoTime() - end < 0) {
            LockSupport.parkNanos(PAUSE.toNanos());
            Optional<Grant> next = grants.current(grant.getTokenSha256());
            if (next.isEmpty()
                    || scope.cause().isPresent()
                    || Thread.currentThread().isInterrupted()) {
                throw new IOException("The request was cut while it waited for an approval");
            }
            current = next.get();
        }
        return current;
    }
}
