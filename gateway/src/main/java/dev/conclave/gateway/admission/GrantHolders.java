package dev.conclave.gateway.admission;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.protocol.ControlKeys;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Freeze;
import dev.conclave.schemas.Grant;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** All who have called and still have a grant. A withdrawal or a lapse cuts their connections at once, and a freeze those that carry a request. */
public final class GrantHolders implements AutoCloseable {
    /** The largest body that the gateway reads whole. */
    public static final int MAX_REQUEST_BYTES = 32 << 20;

    private final GrantView grants;
    private final CompactedView<ControlState> control;
    private final Limits limits;
    private final Clock clock;
    private final Map<String, GrantHolder> byTokenHash = new HashMap<>();
    private final ScheduledThreadPoolExecutor timers = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().daemon().name("gateway-timers").factory(), (_, _) -> {});

    public GrantHolders(GrantView grants, CompactedView<ControlState> control, Limits limits, Clock clock) {
        this.grants = grants;
        this.control = control;
        this.limits = limits;
        this.clock = clock;
        timers.setRemoveOnCancelPolicy(true);
        grants.addListener((tokenHash, _) -> review(tokenHash));
        control.addListener((_, state) -> {
            if (state != null && state.getFreeze() != null) {
                cutFrozen();
            }
        });
    }

    /** Empty for a token with no grant. */
    Optional<GrantHolder> of(String token) {
        return grants.ofToken(token).map(grant -> enrol(grant.getTokenSha256()));
    }

    Optional<Grant> grantOf(String tokenHash) {
        return grants.current(tokenHash);
    }

    /** False while the gateway is cut off from Kafka, when a token may have a grant that is not known here. */
    boolean areCurrent() {
        return grants.areCurrent();
    }

    Duration patience() {
        return limits.gatewayWait();
    }

    /** Lets a request begin, unless its agent is frozen. */
    synchronized boolean tryToBegin(GrantHolder caller, Grant grant, Exchange exchange) {
        boolean free = freezeOn(grant).isEmpty();
        if (free) {
            caller.serve(exchange);
        }
        return free;
    }

    private Optional<Freeze> freezeOn(Grant grant) {
        return control.get(ControlKeys.freeze(null))
                .or(() -> control.get(ControlKeys.freeze(grant.getPolicy().getProfile())))
                .map(ControlState::getFreeze);
    }

    /** Cuts the connection after a while, unless the result is cancelled. */
    Future<?> deadline(ConnectionScope connection, Duration patience) {
        return timers.schedule(() -> connection.cut("timed out"), patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        timers.shutdownNow();
    }

    private synchronized GrantHolder enrol(String tokenHash) {
        GrantHolder caller = byTokenHash.get(tokenHash);
        if (caller == null) {
            caller = new GrantHolder(limits);
            byTokenHash.put(tokenHash, caller);
            review(tokenHash);
        }
        return caller;
    }

    private synchronized void review(String tokenHash) {
        GrantHolder caller = byTokenHash.get(tokenHash);
        if (caller == null) {
            return;
        }
        Optional<Grant> grant = grants.current(tokenHash);
        caller.watch(grant.map(Grant::getExpiresAt)
                .map(expiry -> timers.schedule(
                        () -> review(tokenHash),
                        Duration.between(clock.instant(), expiry).toMillis() + 1,
                        TimeUnit.MILLISECONDS))
                .orElse(null));
        if (grant.isEmpty()) {
            byTokenHash.remove(tokenHash);
            caller.cut("the agent's grant ended");
        }
    }

    private synchronized void cutFrozen() {
        byTokenHash.forEach((tokenHash, caller) -> grantOf(tokenHash)
                .flatMap(this::freezeOn)
                .ifPresent(freeze -> caller.cutServed("frozen by " + freeze.getActor())));
    }
}
