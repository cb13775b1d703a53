package dev.conclave.scheduler.notifications;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.budgets.Spender;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.text.Json;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The messages that wait for a webhook. Adding one joins the caller's transaction. */
public final class WebhookQueue {
    public static final String RUN_FINISHED = "run.finished";
    public static final String BATCH_FINISHED = "batch.finished";
    public static final String APPROVAL_REQUESTED = "approval.requested";
    public static final String BUDGET_LOW = "budget.low";
    public static final List<String> TYPES = List.of(RUN_FINISHED, BATCH_FINISHED, APPROVAL_REQUESTED, BUDGET_LOW);

    /** One message that is due, and how many tries it has had with this one. */
    public record Due(String id, String webhook, String type, String payload, int tries, Instant createdAt) {}

    /** Someone whose runs are going or have just ended, and a webhook that these name. */
    public record Subscriber(Spender spender, String webhook) {}

    /** Longer than a budget's period, in which it is announced once. */
    private static final Duration REMEMBERED = Duration.ofDays(32);

    private final JdbcClient jdbc;
    private final Clock clock;

    public WebhookQueue(Database database, Clock clock) {
        this.jdbc = database.jdbc();
        this.clock = clock;
    }

    /**
     * Adds a message for each webhook, unless it has had one of that type on that subject.
     *
     * @param runId the run with which it is erased
     */
    public void add(List<String> webhooks, String type, String subject, @Nullable String runId, ObjectNode data) {
        Instant now = clock.instant();
        for (String webhook : webhooks) {
            JsonNode payload = Json.MAPPER
                    .createObjectNode()
                    .put("type", type)
                    .put("timestamp", PlainJson.time(now))
                    .set("data", data);
            jdbc.sql("""
                    insert into webhook_messages (subject, webhook, type, run_id, payload, created_at, due_at)
                    values (:subject, :webhook, :type, :run, :payload, :now, :now) on conflict do nothing""")
                    .param("subject", subject)
                    .param("webhook", webhook)
                    .param("type", type)
                    .param("run", runId)
                    .param("payload", payload.toString())
                    .param("now", Timestamp.from(now))
                    .update();
        }
    }

    /** Takes that webhook's oldest due messages. If nothing more is said of one, it is due again after the lease. */
    public List<Due> claim(String webhook, int most, Duration lease) {
        Instant now = clock.instant();
        return jdbc.sql("""
                update webhook_messages set due_at = ?, tries = tries + 1
                where id = any (array(select id from webhook_messages where webhook = ? and due_at <= ?
                                      order by due_at limit ? for update skip locked))
                returning id, type, payload, tries, created_at""")
                .params(Timestamp.from(now.plus(lease)), webhook, Timestamp.from(now), most)
                .query((row, _) -> new Due(
                        row.getString(1),
                        webhook,
                        row.getString(2),
                        row.getString(3),
                        row.getInt(4),
                        row.getTimestamp(5).toInstant()))
                .list();
    }

    public void retry(Due message, Duration after) {
        jdbc.sql("update webhook_messages set due_at = ? where id = ? and payload is not null")
                .params(Timestamp.from(clock.instant().plus(after)), message.id())
                .update();
    }

    /** It was delivered, or given up. */
    public void close(Due message) {
        jdbc.sql("update webhook_messages set due_at = null, payload = null where id = ?")
                .param(message.id())
                .update();
    }

    public void forgetOld() {
        jdbc.sql("delete from webhook_messages where created_at < ?")
                .param(Timestamp.from(clock.instant().minus(REMEMBERED)))
                .update();
    }

    public List<Subscriber> subscribers() {
        return jdbc.sql("""
                select distinct profile, owner, unnest(webhooks) from runs
                where webhooks is not null and (finished_at is null or finished_at > ?)""")
                .param(Timestamp.from(clock.instant().minusSeconds(60)))
                .query((row, _) -> new Subscriber(Spender.of(row.getString(1), row.getString(2)), row.getString(3)))
                .list();
    }
}
