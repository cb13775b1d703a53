package dev.conclave.gateway.budget;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.budgets.Spender;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Topics;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Set;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.node.ObjectNode;

/** The spend that named budgets are sums of, and their alerts. A method joins the caller's transaction. */
public final class NamedBudgetStore {
    static final String WARNING = "budget.warning";
    static final String SPENT = "budget.spent";

    /** No call spends the last cent. But a call that is refused while more than this is left was only too large. */
    private static final BigDecimal CRUMBS_USD = BigDecimal.ONE;

    private static final String COVERED = """
            day >= :first and day < :end
            and (cardinality(:profiles::text[]) = 0 or profile = any (:profiles))
            and (cardinality(:owners::text[]) = 0 or owner = any (:owners))""";

    private final JdbcClient jdbc;
    private final Outbox outbox;
    private final EventFactory events;

    public NamedBudgetStore(Database database, Outbox outbox, EventFactory events) {
        this.jdbc = database.jdbc();
        this.outbox = outbox;
        this.events = events;
    }

    /** Keeps every other gateway from reserving under the budget until the transaction ends. */
    void lock(NamedBudget budget) {
        jdbc.sql("select pg_advisory_xact_lock(hashtext('conclave.gateway.budget'), hashtext(?))")
                .param(budget.name())
                .query()
                .listOfRows();
    }

    /** One statement, so that a call which is being settled counts exactly once although settling takes no lock. */
    Balance balanceOf(NamedBudget budget, LocalDate today) {
        BudgetPeriod.Days days = budget.period().around(today);
        return jdbc.sql("select (select coalesce(sum(spent_usd), 0) from daily_spend where " + COVERED
                        + "), (select coalesce(sum(amount_usd), 0) from reservation where " + COVERED + ")")
                .param("first", days.first())
                .param("end", days.end())
                .param("profiles", budget.profiles().toArray(String[]::new))
                .param("owners", budget.owners().toArray(String[]::new))
                .query((row, _) -> new Balance(budget, budget.maxCostUsd(), row.getBigDecimal(1), row.getBigDecimal(2)))
                .single();
    }

    void spend(Spender spender, LocalDate day, BigDecimal amount) {
        jdbc.sql("""
                insert into daily_spend values (?, ?, ?, ?) on conflict (day, profile, owner)
                do update set spent_usd = daily_spend.spent_usd + excluded.spent_usd""").params(day, spender.profile(), spender.owner(), amount).update();
    }

    /** Notes that the budget could not pay for something, which with little left means that it is spent. */
    void noteRefusal(Balance balance, LocalDate today) {
        if (balance.named() != null && hasOnlyCrumbs(balance)) {
            raise(SPENT, balance, today);
        }
    }

    static boolean hasOnlyCrumbs(Balance balance) {
        return balance.unspent().compareTo(CRUMBS_USD) < 0;
    }

    Set<String> alertsOf(NamedBudget budget, LocalDate today) {
        BudgetPeriod.Days days = budget.period().around(today);
        return jdbc.sql("select action from budget_alert"
                        + " where name = ? and first_day = ? and end_day = ? and max_cost_usd = ?")
                .params(budget.name(), days.first(), days.end(), budget.maxCostUsd())
                .query((row, _) -> row.getString(1))
                .set();
    }

    /** Publishes the alert, once in a period over all gateways. */
    void raise(String action, Balance balance, LocalDate today) {
        NamedBudget budget = requireNonNull(balance.named());
        BudgetPeriod.Days days = budget.period().around(today);
        int added = jdbc.sql("insert into budget_alert values (?, ?, ?, ?, ?) on conflict do nothing")
                .params(budget.name(), days.first(), days.end(), budget.maxCostUsd(), action)
                .update();
        if (added == 0) {
            return;
        }
        ObjectNode figures = Json.MAPPER.createObjectNode();
        figures.putObject("spent_usd").put("to", balance.spent());
        figures.putObject("max_cost_usd").put("to", budget.maxCostUsd());
        figures.putObject("resets_at").put("to", PlainJson.time(days.resetsAt()));
        Event event = events.ofRun(
                Topics.SYSTEM_KEY, EventTypes.CONTROL, UUID.randomUUID().toString());
        event.setControl(Control.newBuilder()
                .setAction(action)
                .setActor("gateway")
                .setSubject(budget.name())
                .setChanges(figures.toString())
                .build());
        outbox.add(event);
    }
}
