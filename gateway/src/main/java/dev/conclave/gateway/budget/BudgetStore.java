package dev.conclave.gateway.budget;

import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.catalog.TokenUsage;
import dev.conclave.gateway.policy.WorstCaseCost;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.kit.budgets.Spender;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.Attempt;
import dev.conclave.protocol.Decision;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.ModelCall;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The tables of the budget. Each method is one transaction, and leases run on the database's clock. */
final class BudgetStore {
    private final Database database;
    private final JdbcClient jdbc;
    private final Outbox outbox;
    private final AuditTrail trail;
    private final NamedBudgetStore named;
    private final String node;
    private final Duration lease;

    BudgetStore(
            Database database, Outbox outbox, AuditTrail trail, NamedBudgetStore named, String node, Duration lease) {
        this.named = named;
        this.database = database;
        this.jdbc = database.jdbc();
        this.outbox = outbox;
        this.trail = trail;
        this.node = node;
        this.lease = lease;
    }

    /** Reserves what the verdict grants, if it grants anything. Named budgets are locked first, then the run. */
    Balance.Verdict reserveWithin(SpendLimits limits, BudgetClaim claim, LocalDate today) {
        return database.transactions().execute(_ -> {
            limits.named.forEach(named::lock);
            var balances = new ArrayList<Balance>();
            if (limits.ofRun != null) {
                balances.add(balanceOf(claim.attempt().runId(), limits.ofRun));
            }
            limits.named.forEach(budget -> balances.add(named.balanceOf(budget, today)));
            WorstCaseCost worstCase = requireNonNull(claim.demand());
            Balance.Verdict verdict = Balance.rule(worstCase, balances);
            if (verdict.ruling() instanceof WorstCaseCost.Granted granted) {
                reserve(claim, granted.outputTokens(), limits.spender, today);
            } else if (verdict.ruling() instanceof WorstCaseCost.Exhausted) {
                balances.stream()
                        .filter(one ->
                                worstCase.against(one.unspent(), BigDecimal.ZERO) instanceof WorstCaseCost.Exhausted)
                        .forEach(one -> named.noteRefusal(one, today));
            }
            return verdict;
        });
    }

    private Balance balanceOf(String run, BigDecimal limit) {
        BigDecimal spent = spend(jdbc, run, BigDecimal.ZERO);
        BigDecimal reserved = jdbc.sql("select coalesce(sum(amount_usd), 0) from reservation where run_id = ?")
                .param(run)
                .query(BigDecimal.class)
                .single();
        return new Balance(null, limit, spent, reserved);
    }

    /** The call counts towards the day on which it was reserved, whenever it ends. */
    void reserve(BudgetClaim claim, long outputTokens, Spender spender, LocalDate today) {
        WorstCaseCost worstCase = claim.demand();
        jdbc.sql("""
                insert into reservation (request_id, node, run_id, agent, attempt, model, provider, route,
                    input_tokens, output_tokens, amount_usd, expires_at, day, profile, owner)
                values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?::numeric, now() + make_interval(secs => ?), ?, ?, ?)""")
                .params(claim.requestId(), node)
                .params(
                        claim.attempt().runId(),
                        claim.attempt().agent(),
                        claim.attempt().number())
                .params(claim.model(), claim.provider(), claim.route(), claim.inputTokens(), outputTokens)
                .param(worstCase == null ? null : worstCase.costOf(outputTokens))
                .params(lease.toSeconds(), today, spender.profile(), spender.owner())
                .update();
    }

    /** Turns the reservation into spend. One that is gone has been charged already. */
    void settle(String requestId, BigDecimal cost, @Nullable Event unpublished) {
        // The join makes the run's row the first to be locked, as it is wherever both are.
        JdbcClient.StatementSpec settlement =
                jdbc.sql("""
                with settled as (delete from reservation where request_id = :request returning *),
                charged as (insert into run_spend select run_id, :cost from settled on conflict (run_id)
                            do update set spent_usd = run_spend.spent_usd + excluded.spent_usd returning run_id)
                insert into daily_spend select day, profile, owner, :cost from settled join charged using (run_id)
                on conflict (day, profile, owner) do update set spent_usd = daily_spend.spent_usd + excluded.spent_usd""").param("request", requestId).param("cost", cost);
        if (unpublished == null) {
            settlement.update();
            return;
        }
        database.transactions().executeWithoutResult(_ -> {
            settlement.update();
            outbox.add(unpublished);
        });
    }

    void renew(Collection<String> requestIds) {
        jdbc.sql("update reservation set expires_at = now() + make_interval(secs => ?) where request_id = any (?)")
                .param(lease.toSeconds())
                .param(requestIds.toArray(String[]::new))
                .update();
    }

    /** Ends the leases that an earlier process on this node left. */
    void expireOwn() {
        jdbc.sql("update reservation set expires_at = '-infinity' where node = ?")
                .param(node)
                .update();
    }

    /** Charges one expired reservation in full and gives it its outcome. False if there is none. */
    boolean chargeOneExpired() {
        return database.transactions().execute(_ -> {
            Optional<Event> expired =
                    jdbc.sql("""
                    select * from reservation where expires_at < now() limit 1 for update skip locked""").query((row, _) -> outcomeOf(row)).optional();
            expired.ifPresent(outcome -> {
                ModelCall call = requireNonNull(outcome.getModel());
                String cost = call.getCostUsd();
                settle(call.getRequestId(), cost == null ? BigDecimal.ZERO : new BigDecimal(cost), outcome);
            });
            return expired.isPresent();
        });
    }

    /** Adds to the run's spend and returns the sum. The row stays locked until the transaction ends. */
    static BigDecimal spend(JdbcClient jdbc, String run, BigDecimal amount) {
        return jdbc.sql("""
                insert into run_spend values (?, ?)
                on conflict (run_id) do update set spent_usd = run_spend.spent_usd + excluded.spent_usd
                returning spent_usd""").params(run, amount).query(BigDecimal.class).single();
    }

    private Event outcomeOf(ResultSet row) throws SQLException {
        BigDecimal amount = row.getBigDecimal("amount_usd");
        return trail.event(
                new Attempt(row.getString("run_id"), row.getString("agent"), row.getInt("attempt")),
                EventTypes.MODEL_COMPLETED,
                ModelCall.newBuilder()
                        .setRequestId(row.getString("request_id"))
                        .setName(row.getString("model"))
                        .setProvider(row.getString("provider"))
                        .setRoute(row.getString("route"))
                        .setDecision(Decision.ALLOWED)
                        .setReason("Its gateway was lost during the call, so it is charged the most that it could cost")
                        .setTokens(TokenUsage.of(row.getLong("input_tokens"), row.getLong("output_tokens"))
                                .tokens())
                        .setCostUsd(
                                amount == null
                                        ? null
                                        : amount.stripTrailingZeros().toPlainString())
                        .setEstimated(true)
                        .build());
    }
}
