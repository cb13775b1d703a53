package dev.conclave.gateway.budget;

import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.WorstCaseCost;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.protocol.Denial;
import dev.conclave.schemas.Event;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/**
 * Reserves and settles model calls. It renews the leases of its own open calls, and charges those that a dead gateway
 * left. A call with no budget is leased too, so that every call gets an outcome.
 */
public final class BudgetService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BudgetService.class);

    /** Less than the five minutes after which the agent CLIs give a request up and send it again. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(4);

    /** A settlement here wakes a waiting call at once. This is how soon it sees one of another gateway's, or a cut. */
    private static final Duration RECHECK = Duration.ofMillis(250);

    private final BudgetStore store;
    private final Set<String> leased = ConcurrentHashMap.newKeySet();
    private final Map<String, Runnable> unsettled = new ConcurrentHashMap<>();
    private final Map<CountDownLatch, String> waitingRuns = new ConcurrentHashMap<>();
    private final ScheduledExecutorService upkeep = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("gateway-leases").factory());

    public BudgetService(Database database, Outbox outbox, AuditTrail trail, String node, Duration lease) {
        store = new BudgetStore(database, outbox, trail, node, lease);
        store.expireOwn();
        var _ = upkeep.scheduleWithFixedDelay(this::keepUp, 0, lease.toMillis() / 4, TimeUnit.MILLISECONDS);
    }

    /**
     * Reserves for the call, waiting while only other reservations are in the way. What is granted must be settled.
     *
     * @param limit null for no budget; otherwise the claim must have a demand
     * @return {@link WorstCaseCost.Wait} only if the wait was given up
     * @throws Refusal if the database is away
     */
    public WorstCaseCost.Ruling reserve(BudgetClaim claim, @Nullable BigDecimal limit, ConnectionScope scope)
            throws Refusal {
        leased.add(claim.requestId());
        try {
            if (limit == null) {
                store.reserve(claim, claim.outputTokens());
                return new WorstCaseCost.Granted(claim.outputTokens());
            }
            WorstCaseCost.Ruling ruling = awaitRuling(claim, limit, scope);
            if (!(ruling instanceof WorstCaseCost.Granted)) {
                leased.remove(claim.requestId());
            }
            return ruling;
        } catch (DataAccessException | TransactionException e) {
            LOG.atWarn().addKeyValue("cause", e.toString()).log("Could not reserve for a model call");
            // The commit may have arrived although its answer did not.
            unsettled.put(claim.requestId(), () -> store.settle(claim.requestId(), BigDecimal.ZERO, null));
            throw new Refusal(
                    503, Denial.UNAVAILABLE, "The gateway cannot reach its database, and so cannot meter the call.");
        }
    }

    /**
     * Replaces the reservation by the cost: now, or when the database is back.
     *
     * @param unpublished the outcome, if Kafka has not acknowledged it
     */
    public void settle(BudgetClaim claim, BigDecimal cost, @Nullable Event unpublished) {
        Runnable settlement = () -> {
            store.settle(claim.requestId(), cost, unpublished);
            waitingRuns.forEach((waiter, run) -> {
                if (run.equals(claim.attempt().runId())) {
                    waiter.countDown();
                }
            });
        };
        try {
            settlement.run();
            leased.remove(claim.requestId());
        } catch (DataAccessException | TransactionException e) {
            LOG.atWarn().addKeyValue("cause", e.toString()).log("Could not settle a model call, and will try again");
            unsettled.put(claim.requestId(), settlement);
        }
    }

    @Override
    public void close() {
        upkeep.close();
    }

    private WorstCaseCost.Ruling awaitRuling(BudgetClaim claim, BigDecimal limit, ConnectionScope scope) {
        long start = System.nanoTime();
        while (true) {
            var settled = new CountDownLatch(1);
            waitingRuns.put(settled, claim.attempt().runId());
            try {
                WorstCaseCost.Ruling ruling = store.reserveWithin(limit, claim, requireNonNull(claim.demand()));
                if (!(ruling instanceof WorstCaseCost.Wait) || System.nanoTime() - start > LONGEST_WAIT.toNanos()) {
                    return ruling;
                }
                boolean _ = settled.await(RECHECK.toMillis(), TimeUnit.MILLISECONDS);
                if (scope.cause().isPresent()) {
                    return ruling;
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return new WorstCaseCost.Wait();
            } finally {
                waitingRuns.remove(settled);
            }
        }
    }

    /** In this order, so that after an outage it does not take its own calls for a dead gateway's. */
    private void keepUp() {
        try {
            if (!leased.isEmpty()) {
                store.renew(List.copyOf(leased));
            }
            unsettled.forEach((requestId, settlement) -> {
                settlement.run();
                unsettled.remove(requestId);
                leased.remove(requestId);
            });
            while (store.chargeOneExpired()) {
                LOG.warn("Charged a model call in full, because its lease expired");
            }
        } catch (RuntimeException e) {
            LOG.atWarn().addKeyValue("cause", e.toString()).log("Could not keep the leases up, and will try again");
        }
    }
}
