package dev.conclave.runapi.batches;

import dev.conclave.kit.database.Database;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.access.Role;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Batches and their tasks. Whoever changes either holds the batch's row, so that instances take turns. */
final class BatchStore {
    /** A task whose run is under way, or has ended and is not yet counted. */
    record Started(
            int position,
            String runId,
            @Nullable String expected,
            @Nullable BigDecimal heldUsd,
            boolean holdsRest) {}

    record TaskRun(String task, String runId, String status) {}

    private static final String COLUMNS = """
            id, owner, role, profiles, run_cost_usd, max_cost_usd, max_concurrent, one_at_a_time, spent_usd, status,
            ending_as, reason, cancelled_by, created_at, finished_at""";

    private final JdbcClient jdbc;

    BatchStore(Database database) {
        jdbc = database.jdbc();
    }

    void insert(Batch batch, String template, List<String> webhooks, List<BatchTask> tasks) {
        jdbc.sql("""
                insert into batches
                    (id, owner, role, profiles, template, run_cost_usd, max_cost_usd, max_concurrent, status, created_at, webhooks)
                        values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""")
                .param(batch.id())
                .param(batch.owner().id())
                .param(batch.owner().role().name())
                .param(batch.owner().profiles().toArray(String[]::new))
                .param(template)
                .param(batch.runCostUsd())
                .param(batch.maxCostUsd())
                .param(batch.maxConcurrent())
                .param(batch.status())
                .param(Timestamp.from(batch.createdAt()))
                .param(webhooks.toArray(String[]::new))
                .update();
        jdbc.sql("""
                insert into batch_tasks (batch_id, name, keys, expected, position)
                select ?, * from unnest(?::text[], ?::text[], ?::text[]) with ordinality""")
                .param(batch.id())
                .param(tasks.stream().map(BatchTask::name).toArray(String[]::new))
                .param(tasks.stream().map(BatchTask::keys).toArray(String[]::new))
                .param(tasks.stream().map(BatchTask::expected).toArray(String[]::new))
                .update();
    }

    Optional<Batch> find(String id) {
        return jdbc.sql("select " + COLUMNS + " from batches where id = ?")
                .param(id)
                .query(BatchStore::batchOf)
                .optional();
    }

    /** Holds its row until the transaction ends. */
    Batch lock(String id) {
        return jdbc.sql("select " + COLUMNS + " from batches where id = ? for no key update")
                .param(id)
                .query(BatchStore::batchOf)
                .single();
    }

    List<String> runningIds() {
        return jdbc.sql("select id from batches where status = 'running' order by created_at")
                .query((row, _) -> row.getString(1))
                .list();
    }

    String template(String id) {
        return jdbc.sql("select template from batches where id = ?")
                .param(id)
                .query((row, _) -> row.getString(1))
                .single();
    }

    List<String> webhooks(String id) {
        return jdbc.sql("select unnest(webhooks) from batches where id = ?")
                .param(id)
                .query((row, _) -> row.getString(1))
                .list();
    }

    /** Newest first. With no owner, everyone's. */
    List<Batch> latest(@Nullable String owner, int most) {
        return jdbc.sql(
                        "select " + COLUMNS
                                + " from batches where :owner::text is null or owner = :owner order by created_at desc limit :most")
                .param("owner", owner)
                .param("most", most)
                .query(BatchStore::batchOf)
                .list();
    }

    List<Started> started(String id) {
        return jdbc.sql("""
                select position, run_id, expected, held_usd, holds_rest from batch_tasks
                where batch_id = ? and status = 'running' order by position""")
                .param(id)
                .query((row, _) -> new Started(
                        row.getInt(1), row.getString(2), row.getString(3), row.getBigDecimal(4), row.getBoolean(5)))
                .list();
    }

    /** The places of the first tasks that wait. */
    List<Integer> pendingPositions(String id, int most) {
        return jdbc.sql(
                        "select position from batch_tasks where batch_id = ? and status = 'pending' order by position limit ?")
                .params(id, most)
                .query((row, _) -> row.getInt(1))
                .list();
    }

    BatchTask task(String id, int position) {
        return jdbc.sql("select name, keys, expected from batch_tasks where batch_id = ? and position = ?")
                .params(id, position)
                .query((row, _) -> new BatchTask(row.getString(1), row.getString(2), row.getString(3)))
                .single();
    }

    void start(String id, int position, String runId, BudgetShare.Granted share) {
        jdbc.sql("""
                update batch_tasks set status = 'running', run_id = ?, held_usd = ?, holds_rest = ?
                where batch_id = ? and position = ?""")
                .param(runId)
                .param(share.usd())
                .param(share.isRest())
                .param(id)
                .param(position)
                .update();
    }

    /** Counts a run that has ended. A task that will not run again keeps no text, so that erasing its run erases that. */
    void settle(String id, int position, String status, BigDecimal costUsd) {
        jdbc.sql("""
                update batch_tasks set status = :status,
                    keys = case when :status in ('pending', 'cancelled') then keys end,
                    expected = case when :status in ('pending', 'cancelled') then expected end
                where batch_id = :id and position = :position""")
                .params(Map.of("status", status, "id", id, "position", position))
                .update();
        jdbc.sql("update batches set spent_usd = spent_usd + ? where id = ?")
                .params(costUsd, id)
                .update();
    }

    void goOneAtATime(String id) {
        jdbc.sql("update batches set one_at_a_time = true where id = ?")
                .param(id)
                .update();
    }

    /** It starts no more runs, and lets those under way end. A batch that is ending already keeps its reason. */
    void stop(String id, String reason) {
        jdbc.sql(
                        "update batches set ending_as = 'stopped', reason = ? where id = ? and ending_as is null and status = 'running'")
                .params(reason, id)
                .update();
    }

    void cancel(String id, String actor) {
        jdbc.sql("""
                update batches set ending_as = 'cancelled', reason = null, cancelled_by = ?
                where id = ? and status = 'running' and cancelled_by is null""").params(actor, id).update();
    }

    void end(String id, String status, Instant now) {
        jdbc.sql("update batches set status = ?, ending_as = null, finished_at = ? where id = ?")
                .params(status, Timestamp.from(now), id)
                .update();
    }

    void resume(String id, @Nullable BigDecimal maxCostUsd) {
        jdbc.sql("update batch_tasks set status = 'pending' where batch_id = ? and status = 'cancelled'")
                .param(id)
                .update();
        jdbc.sql("""
                update batches set status = 'running', reason = null, cancelled_by = null, finished_at = null,
                    one_at_a_time = false, max_cost_usd = coalesce(?::numeric, max_cost_usd)
                where id = ?""").param(maxCostUsd).param(id).update();
    }

    /** How many tasks have each status. */
    Map<String, Integer> counts(String id) {
        return jdbc
                .sql("select status, count(*) from batch_tasks where batch_id = ? group by status")
                .param(id)
                .query((row, _) -> Map.entry(row.getString(1), row.getInt(2)))
                .list()
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** The run of each task that does not wait for one, in the file's order. */
    List<TaskRun> runs(String id) {
        return jdbc.sql(
                        "select name, run_id, status from batch_tasks where batch_id = ? and status <> 'pending' order by position")
                .param(id)
                .query((row, _) -> new TaskRun(row.getString(1), row.getString(2), row.getString(3)))
                .list();
    }

    private static Batch batchOf(ResultSet row, int number) throws SQLException {
        Timestamp finished = row.getTimestamp("finished_at");
        return new Batch(
                row.getString("id"),
                new Caller(
                        row.getString("owner"),
                        Role.valueOf(row.getString("role")),
                        List.of((String[]) row.getArray("profiles").getArray()),
                        null),
                row.getBigDecimal("run_cost_usd"),
                row.getBigDecimal("max_cost_usd"),
                row.getInt("max_concurrent"),
                row.getBoolean("one_at_a_time"),
                row.getBigDecimal("spent_usd"),
                row.getString("status"),
                row.getString("ending_as"),
                row.getString("reason"),
                row.getString("cancelled_by"),
                row.getTimestamp("created_at").toInstant(),
                finished == null ? null : finished.toInstant());
    }
}
