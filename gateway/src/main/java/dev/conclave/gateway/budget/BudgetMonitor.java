package dev.conclave.gateway.budget;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.kit.metrics.Readings;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.schemas.BudgetState;
import io.prometheus.metrics.core.metrics.Gauge;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/** Holds the named budgets in force, reads how they stand, and raises their alerts. The heartbeat carries what it has read. */
public final class BudgetMonitor extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(BudgetMonitor.class);
    private static final BigDecimal WARNING_SHARE = new BigDecimal("0.8");

    /** Every settled call wakes it, so this bounds its queries and the heartbeats that it asks for. */
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final Database database;
    private final NamedBudgetStore store;
    private final Clock clock;
    private final Runnable onChange;
    private volatile NamedBudgets budgets;
    private volatile List<BudgetState> states = List.of();

    /** It has read the budgets when this returns, so no heartbeat leaves one out. */
    public BudgetMonitor(
            Database database, NamedBudgetStore store, NamedBudgets budgets, Clock clock, Runnable onChange) {
        super("gateway-budgets", HeartbeatSender.INTERVAL, Duration.ofSeconds(2));
        this.database = database;
        this.store = store;
        this.budgets = budgets;
        this.clock = clock;
        this.onChange = onChange;
        refresh();
    }

    public List<BudgetState> states() {
        return states;
    }

    /** The next call is under these. */
    public void use(NamedBudgets fresh) {
        budgets = fresh;
        try {
            refresh();
        } catch (DataAccessException | TransactionException e) {
            warn(e, 1);
        }
    }

    public void report(Readings readings) {
        Gauge limit = readings.gauge("conclave_budget_limit_usd", "What a named budget allows in a period.", "budget");
        Gauge spent = readings.gauge("conclave_budget_spent_usd", "What its present period has cost.", "budget");
        Gauge warning = readings.gauge("conclave_budget_warning", "1 once 80 % of it is spent.", "budget");
        Gauge exhausted = readings.gauge("conclave_budget_exhausted", "1 while it refuses new runs.", "budget");
        for (BudgetState state : states) {
            var most = new BigDecimal(state.getMaxCostUsd());
            var used = new BigDecimal(state.getSpentUsd());
            limit.labelValues(state.getName()).set(most.doubleValue());
            spent.labelValues(state.getName()).set(used.doubleValue());
            warning.labelValues(state.getName()).set(isNearlySpent(used, most) ? 1 : 0);
            exhausted.labelValues(state.getName()).set(state.getExhausted() ? 1 : 0);
        }
    }

    NamedBudgets budgets() {
        return budgets;
    }

    @Override
    protected void pass() throws InterruptedException {
        refresh();
        Thread.sleep(PAUSE);
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.atWarn().addKeyValue("cause", cause.toString()).log("Could not read the budgets, and will keep trying");
    }

    private synchronized void refresh() {
        LocalDate today = BudgetPeriod.dayOf(clock.instant());
        List<BudgetState> fresh = budgets.all().stream()
                .map(budget -> database.transactions().execute(_ -> review(budget, today)))
                .toList();
        if (!fresh.equals(states)) {
            states = fresh;
            onChange.run();
        }
    }

    private BudgetState review(NamedBudget budget, LocalDate today) {
        Balance balance = store.balanceOf(budget, today);
        Set<String> raised = store.alertsOf(budget, today);
        boolean empty = balance.unspent().signum() <= 0;
        if (isNearlySpent(balance.spent(), budget.maxCostUsd()) && !raised.contains(NamedBudgetStore.WARNING)) {
            store.raise(NamedBudgetStore.WARNING, balance, today);
        }
        if (empty && !raised.contains(NamedBudgetStore.SPENT)) {
            store.raise(NamedBudgetStore.SPENT, balance, today);
        }
        // A budget that now covers fewer runs may have money again, whatever was said of it before.
        boolean exhausted =
                empty || (raised.contains(NamedBudgetStore.SPENT) && NamedBudgetStore.hasOnlyCrumbs(balance));
        return BudgetState.newBuilder()
                .setName(budget.name())
                .setMaxCostUsd(budget.maxCostUsd().stripTrailingZeros().toPlainString())
                .setSpentUsd(balance.spent().stripTrailingZeros().toPlainString())
                .setResetsAt(budget.period().around(today).resetsAt())
                .setPeriod(budget.period().word())
                .setExhausted(exhausted)
                .setProfiles(budget.profiles())
                .setOwners(budget.owners())
                .build();
    }

    private static boolean isNearlySpent(BigDecimal spent, BigDecimal limit) {
        return spent.compareTo(limit.multiply(WARNING_SHARE)) >= 0;
    }
}
