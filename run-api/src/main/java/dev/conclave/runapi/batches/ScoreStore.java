package dev.conclave.runapi.batches;

import dev.conclave.kit.database.Database;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** How each agent did on each finished task. The figures outlive the runs that they came from. */
final class ScoreStore {
    private final JdbcClient jdbc;

    ScoreStore(Database database) {
        jdbc = database.jdbc();
    }

    void add(String batchId, int position, List<TaskScore> scores) {
        for (TaskScore score : scores) {
            jdbc.sql("""
                    insert into batch_scores (batch_id, position, agent, model, passed, alone, cost_usd, duration_ms, checked, side)
                            values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""")
                    .param(batchId)
                    .param(position)
                    .param(score.agent())
                    .param(score.model())
                    .param(score.passed())
                    .param(score.alone())
                    .param(score.costUsd())
                    .param(score.durationMs())
                    .param(score.checked())
                    .param(score.side())
                    .update();
        }
    }

    /** How those agents did on the tasks on which all of them were scored, in the order given. */
    List<AgentRecord> records(String batchId, List<String> agents) {
        return jdbc.sql("""
        select agent, bool_or(checked), array_agg(passed order by position), array_agg(cost_usd::float8 order by position),
               array_agg(coalesce(side, -1) order by position)
        from (select *, count(*) over (partition by position) as scored from batch_scores
              where batch_id = :id and agent = any (:agents) and passed is not null) as scores
        where scored = cardinality(:agents) group by agent order by array_position(:agents, agent)""")
                .param("id", batchId)
                .param("agents", agents.toArray(String[]::new))
                .query((row, _) -> new AgentRecord(
                        row.getString(1),
                        row.getBoolean(2),
                        List.of((Boolean[]) row.getArray(3).getArray()),
                        List.of((Double[]) row.getArray(4).getArray()),
                        List.of((Integer[]) row.getArray(5).getArray())))
                .list();
    }

    /** The highest pass rate first, and among equals the cheapest. */
    List<AgentTotals> totals(String batchId) {
        return jdbc.sql("""
                select agent, max(model), count(*), count(passed), count(*) filter (where passed),
                    count(*) filter (where alone), sum(cost_usd), coalesce(round(avg(duration_ms)), 0)
                from batch_scores where batch_id = ?
                group by agent order by avg(passed::int) desc nulls last, sum(cost_usd), agent""")
                .param(batchId)
                .query((row, _) -> new AgentTotals(
                        row.getString(1),
                        row.getString(2),
                        row.getInt(3),
                        row.getInt(4),
                        row.getInt(5),
                        row.getInt(6),
                        row.getBigDecimal(7),
                        row.getLong(8)))
                .list();
    }
}
