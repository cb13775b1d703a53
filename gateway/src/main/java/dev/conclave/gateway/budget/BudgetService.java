package dev.conclave.gateway.budget;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.WorstCaseCost;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.kit.budgets.Spender;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.protocol.Denial;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Grant;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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

    private final BudgetStore store;
    private final Set<String> leased = ConcurrentHashMap.newKeySet();
    private final Map<String, Runnable> unsettled = new ConcurrentHashMap<>();
    private final BudgetQueue queue = new BudgetQueue();
    private final BudgetMonitor monitor;
    private final Clock clock;
    private final ScheduledExecutorService upkeep = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("gateway-leases").factory());

    public BudgetService(
            Database database,
            Outbox outbox,
            AuditTrail trail,
            NamedBudgetStore named,
            BudgetMonitor monitor,
            String node,
            Duration lease,
            Clock clock) {
        store = new BudgetStore(database, outbox, trail, named, node, lease);
        this.monitor = monitor;
        this.clock = clock;
        store.expireOwn();
        var _ = upkeep.scheduleWithFixedDelay(this::keepUp, 0, lease.toMillis() / 4, TimeUnit.MILLISECONDS);
    }

    public SpendLimits limitsOf(Grant grant) {
        Spender spender = Spender.of(grant.getPolicy().getProfile(), grant.getOwner());
        String ofRun = grant.getSpendLimitUsd();
        return new SpendLimits(
                spender,
                ofRun == null ? null : new BigDecimal(ofRun),
                monitor.budgets().covering(spender));
    }

    /**
     * Reserves for the call, waiting while only other reservations are in the way. What is granted must be settled.
     *
     * @param limits if any exist, the claim must have a demand
     * @throws Refusal if the database is away
     */
    public BudgetRuling reserve(BudgetClaim claim, SpendLimits limits, ConnectionScope scope) throws Refusal {
        leased.add(claim.requestId());
        try {
            if (!limits.exist()) {
                store.reserve(claim, claim.outputTokens(), limits.spender, today());
                return new BudgetRuling.Granted(claim.outputTokens());
            }
            BudgetRuling ruling = awaitRuling(claim, limits, scope);
            if (!(ruling instanceof BudgetRuling.Granted)) {
                leased.remove(claim.requestId());
                monitor.wake();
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
            queue.wake(claim.attempt().runId(), namesOf(monitor.budgets().all()));
            monitor.wake();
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

    private BudgetRuling awaitRuling(BudgetClaim claim, SpendLimits limits, ConnectionScope scope) {
        var busy = new BudgetRuling.Busy("The rest of the run's budget is reserved for other calls.");
        try {
            return queue.await(
                            claim.attempt().runId(),
                            namesOf(limits.named),
                            () -> store.reserveWithin(limits, claim, today()),
                            () -> scope.cause().isPresent())
                    .map(this::rulingOf)
                    .orElse(busy);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return busy;
        }
    }

    private BudgetRuling rulingOf(Balance.Verdict verdict) {
        if (verdict.ruling() instanceof WorstCaseCost.Granted granted) {
            return new BudgetRuling.Granted(granted.outputTokens());
        }
        String limit = "$" + verdict.tightest().limit().toPlainString();
        NamedBudget named = verdict.tightest().named();
        return new BudgetRuling.Exhausted(
                named == null
                        ? "what is left of " + limit + " cannot pay for this call. Raise max_cost_usd."
                        : "what is left of the budget '%s' (%s a %s) cannot pay for this call. It resets at %s."
                                .formatted(
                                        named.name(),
                                        limit,
                                        named.period().word(),
                                        named.period().around(today()).resetsAt()));
    }

    private LocalDate today() {
        return BudgetPeriod.dayOf(clock.instant());
    }

    private static List<String> namesOf(List<NamedBudget> budgets) {
        return budgets.stream().map(NamedBudget::name).toList();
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
