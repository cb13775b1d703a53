package dev.conclave.gateway.admission;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.RateBucket;
import dev.conclave.kit.config.Limits;
import dev.conclave.protocol.Denial;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The holder of one token: its open connections, and what is left of its limits. */
final class GrantHolder {
    /** How many bytes of request bodies one agent may have the gateway work on at once. */
    private static final long MAX_BODY_BYTES = 128L << 20;

    private final Limits limits;
    private final RateBucket requests;
    private final RateBucket reports = new RateBucket(1, 1, System.nanoTime());
    private final Set<ConnectionScope> connections = new HashSet<>();
    private final Set<ConnectionScope> served = new HashSet<>();
    private long bodyBytes;
    private @Nullable Future<?> lapse;

    GrantHolder(Limits limits) {
        this.limits = limits;
        requests = new RateBucket(limits.gatewayRequestsPerSecond(), limits.gatewayRequestBurst(), System.nanoTime());
    }

    /** False if it has too many. */
    synchronized boolean connect(ConnectionScope connection) {
        return connections.size() < limits.gatewayConnections() && connections.add(connection);
    }

    synchronized void disconnect(ConnectionScope connection) {
        connections.remove(connection);
    }

    /** Counts a request. Unless a limit refuses it, the caller must {@link #release} it. */
    synchronized Optional<Refusal> admit(Exchange exchange) {
        if (!connections.contains(exchange.tether())) {
            exchange.closeAfterwards();
            return tooMany(limits.gatewayConnections() + " open connections (limits.gateway_connections)");
        }
        if (!requests.take(System.nanoTime())) {
            return tooMany(limits.gatewayRequestsPerSecond()
                    + " requests a second (limits.gateway_requests_per_second, limits.gateway_request_burst)");
        }
        if (bodyBytes + weightOf(exchange) > MAX_BODY_BYTES) {
            return tooMany("128 MiB of requests under way");
        }
        bodyBytes += weightOf(exchange);
        return Optional.empty();
    }

    synchronized void release(Exchange exchange) {
        bodyBytes -= weightOf(exchange);
        served.remove(exchange.tether());
    }

    /** From now until its release, a freeze cuts the request. */
    synchronized void serve(Exchange exchange) {
        served.add(exchange.tether());
    }

    synchronized void cutServed(String reason) {
        served.forEach(connection -> connection.cut(reason));
    }

    /** True once a second, so that an agent cannot flood the audit trail with requests beyond its limits. */
    boolean mayReportLimit() {
        return reports.take(System.nanoTime());
    }

    synchronized void cut(String reason) {
        connections.forEach(connection -> connection.cut(reason));
    }

    /** Replaces the timer that watches for the grant's expiry. */
    synchronized void watch(@Nullable Future<?> timer) {
        if (lapse != null) {
            lapse.cancel(false);
        }
        lapse = timer;
    }

    /** The most that the request can make the gateway hold. Only model calls are held whole and may be large. */
    private static long weightOf(Exchange exchange) {
        long most = exchange.path().startsWith("/v1") ? GrantHolders.MAX_REQUEST_BYTES : 0;
        return exchange.bodyLength() < 0 ? most : Math.min(most, exchange.bodyLength());
    }

    private static Optional<Refusal> tooMany(String what) {
        return Optional.of(new Refusal(429, Denial.RATE_LIMIT, "An agent may have " + what + ". Try again shortly."));
    }
}
