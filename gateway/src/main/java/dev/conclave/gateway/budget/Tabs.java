package dev.conclave.gateway.budget;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.Events;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.SandboxMeter;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Charges the time of a run's sandboxes to the spend that its model calls are reserved against. */
final class Tabs {
    /** Stopping an agent takes a moment, so it begins while there is still money for this much time. */
    private static final Duration NOTICE = Duration.ofSeconds(1);

    private record Line(SandboxMeter meter, Tab stored, Tab current) {}

    private final Database database;
    private final JdbcClient jdbc;
    private final Outbox outbox;
    private final Events events;

    Tabs(Database database, Outbox outbox, Events events) {
        this.database = database;
        this.jdbc = database.jdbc();
        this.outbox = outbox;
        this.events = events;
    }

    /** One transaction, which any gateway may make at any time and any number of times. */
    void charge(String runId, List<SandboxMeter> meters, Instant now) {
        database.transactions().executeWithoutResult(_ -> {
            var _ = Ledger.spend(jdbc, runId, BigDecimal.ZERO);
            var lines = new ArrayList<Line>();
            BigDecimal added = BigDecimal.ZERO;
            BigDecimal ahead = BigDecimal.ZERO;
            for (SandboxMeter meter : meters) {
                Tab stored = read(meter);
                if (!stored.isPast(meter)) {
                    Tab current = stored.at(now, meter);
                    lines.add(new Line(meter, stored, current));
                    added = added.add(Tab.cost(meter, current.chargedMs()))
                            .subtract(Tab.cost(meter, stored.chargedMs()));
                    ahead = ahead.add(Tab.cost(meter, meter.getRunningSince() == null ? 0 : NOTICE.toMillis()));
                }
            }
            BigDecimal needed = Ledger.spend(jdbc, runId, added).add(ahead);
            lines.forEach(line -> keep(line, needed));
        });
    }

    private void keep(Line line, BigDecimal needed) {
        SandboxMeter meter = line.meter();
        String limit = meter.getSpendLimitUsd();
        Tab tab = line.current().announced(meter, limit != null && needed.compareTo(new BigDecimal(limit)) > 0);
        jdbc.sql("""
                insert into sandbox_time values (?, ?, ?, ?, ?, ?, ?, ?, ?)
                on conflict (run_id, agent, attempt) do update set revision = excluded.revision,
                    charged_ms = excluded.charged_ms, announced_ms = excluded.announced_ms, charges = excluded.charges,
                    budget_spent = excluded.budget_spent, closed = excluded.closed""")
                .params(meter.getRunId(), meter.getAgent(), meter.getAttempt())
                .params(
                        tab.revision(),
                        tab.chargedMs(),
                        tab.announcedMs(),
                        tab.charges(),
                        tab.budgetSpent(),
                        tab.closed())
                .update();
        if (tab.charges() > line.stored().charges()) {
            Event event = events.ofAttempt(
                    new Attempt(meter.getRunId(), meter.getAgent(), meter.getAttempt()),
                    EventTypes.SANDBOX_CHARGED,
                    Integer.toString(tab.charges()));
            event.setSandbox(tab.since(line.stored(), meter));
            outbox.add(event);
        }
    }

    private Tab read(SandboxMeter meter) {
        return jdbc.sql("select * from sandbox_time where run_id = ? and agent = ? and attempt = ?")
                .params(meter.getRunId(), meter.getAgent(), meter.getAttempt())
                .query((row, _) -> new Tab(
                        row.getInt("revision"),
                        row.getLong("charged_ms"),
                        row.getLong("announced_ms"),
                        row.getInt("charges"),
                        row.getBoolean("budget_spent"),
                        row.getBoolean("closed")))
                .optional()
                .orElse(Tab.EMPTY);
    }
}
