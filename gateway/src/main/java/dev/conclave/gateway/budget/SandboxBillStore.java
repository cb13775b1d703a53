package dev.conclave.gateway.budget;

import dev.conclave.kit.budgets.Spender;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.SandboxMeter;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Charges the time of a run's sandboxes to the spend that its model calls are reserved against. */
final class SandboxBillStore {
    /** Stopping an agent takes a moment, so it begins while there is still money for this much time. */
    private static final Duration NOTICE = Duration.ofSeconds(1);

    private record Line(SandboxMeter meter, SandboxBill stored, SandboxBill current) {}

    private final Database database;
    private final JdbcClient jdbc;
    private final Outbox outbox;
    private final EventFactory events;
    private final NamedBudgetStore named;

    SandboxBillStore(Database database, Outbox outbox, EventFactory events, NamedBudgetStore named) {
        this.named = named;
        this.database = database;
        this.jdbc = database.jdbc();
        this.outbox = outbox;
        this.events = events;
    }

    /** Takes or renews the lease on charging. False while another gateway has it. */
    boolean holdLease(String node, Duration length) {
        return jdbc.sql("""
                update biller_lease set holder = :node, held_until = now() + :ms * interval '1 millisecond'
                where holder = :node or held_until < now()""").param("node", node).param("ms", length.toMillis()).update() == 1;
    }

    /** One transaction, which any gateway may make at any time and any number of times. */
    void charge(String runId, List<SandboxMeter> meters, NamedBudgets budgets, Instant now) {
        database.transactions().executeWithoutResult(_ -> {
            var _ = BudgetStore.spend(jdbc, runId, BigDecimal.ZERO);
            var lines = new ArrayList<Line>();
            BigDecimal added = BigDecimal.ZERO;
            BigDecimal ahead = BigDecimal.ZERO;
            for (SandboxMeter meter : meters) {
                SandboxBill stored = read(meter);
                if (!stored.isPast(meter)) {
                    SandboxBill current = stored.at(now, meter);
                    lines.add(new Line(meter, stored, current));
                    added = added.add(SandboxBill.cost(meter, current.chargedMs()))
                            .subtract(SandboxBill.cost(meter, stored.chargedMs()));
                    ahead = ahead.add(SandboxBill.cost(meter, meter.getRunningSince() == null ? 0 : NOTICE.toMillis()));
                }
            }
            BigDecimal needed = BudgetStore.spend(jdbc, runId, added).add(ahead);
            Spender spender =
                    Spender.of(meters.getFirst().getProfile(), meters.getFirst().getOwner());
            LocalDate today = BudgetPeriod.dayOf(now);
            named.spend(spender, today, added);
            boolean teamIsOut = ahead.signum() > 0 && cannotPay(budgets.covering(spender), ahead, today);
            lines.forEach(line -> keep(line, needed, teamIsOut));
        });
    }

    private boolean cannotPay(List<NamedBudget> budgets, BigDecimal amount, LocalDate today) {
        List<Balance> lacking = budgets.stream()
                .map(budget -> named.balanceOf(budget, today))
                .filter(balance -> balance.unspent().compareTo(amount) < 0)
                .toList();
        lacking.forEach(balance -> named.noteRefusal(balance, today));
        return !lacking.isEmpty();
    }

    private void keep(Line line, BigDecimal needed, boolean teamIsOut) {
        SandboxMeter meter = line.meter();
        String limit = meter.getSpendLimitUsd();
        SandboxBill bill = line.current()
                .announced(meter, teamIsOut || (limit != null && needed.compareTo(new BigDecimal(limit)) > 0));
        jdbc.sql("""
                insert into sandbox_time values (?, ?, ?, ?, ?, ?, ?, ?, ?)
                on conflict (run_id, agent, attempt) do update set revision = excluded.revision,
                    charged_ms = excluded.charged_ms, announced_ms = excluded.announced_ms, charges = excluded.charges,
                    budget_spent = excluded.budget_spent, closed = excluded.closed""")
                .params(meter.getRunId(), meter.getAgent(), meter.getAttempt())
                .params(
                        bill.revision(),
                        bill.chargedMs(),
                        bill.announcedMs(),
                        bill.charges(),
                        bill.budgetSpent(),
                        bill.closed())
                .update();
        if (bill.charges() > line.stored().charges()) {
            Event event = events.ofAttempt(
                    new Attempt(meter.getRunId(), meter.getAgent(), meter.getAttempt()),
                    EventTypes.SANDBOX_CHARGED,
                    Integer.toString(bill.charges()));
            event.setSandbox(bill.since(line.stored(), meter));
            outbox.add(event);
        }
    }

    private SandboxBill read(SandboxMeter meter) {
        return jdbc.sql("select * from sandbox_time where run_id = ? and agent = ? and attempt = ?")
                .params(meter.getRunId(), meter.getAgent(), meter.getAttempt())
                .query((row, _) -> new SandboxBill(
                        row.getInt("revision"),
                        row.getLong("charged_ms"),
                        row.getLong("announced_ms"),
                        row.getInt("charges"),
                        row.getBoolean("budget_spent"),
                        row.getBoolean("closed")))
                .optional()
                .orElse(SandboxBill.EMPTY);
    }
}
