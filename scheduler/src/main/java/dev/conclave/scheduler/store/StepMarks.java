package dev.conclave.scheduler.store;

import dev.conclave.kit.database.Database;
import java.time.OffsetDateTime;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Counts the processes that died in the middle of a step of a run. Marking costs a commit, so it is done only for the
 * runs that were unfinished when this process started: a run that ends every process is among those from the second on.
 */
public final class StepMarks {
    private final JdbcClient jdbc;
    private final String process = UUID.randomUUID().toString();
    private final OffsetDateTime start;
    private final Set<String> inherited;

    public StepMarks(Database database) {
        jdbc = database.jdbc();
        start = jdbc.sql("select now()").query(OffsetDateTime.class).single();
        inherited = jdbc.sql("select id from runs where finished_at is null")
                .query((row, _) -> row.getString(1))
                .set();
    }

    /** Whether the run was unfinished when this process started. */
    public boolean isInherited(String runId) {
        return inherited.contains(runId);
    }

    /** The marks of another instance that is alive are younger than this process, and so do not count. */
    public int deathsIn(String runId) {
        return jdbc.sql("select count(distinct process) from step_marks where run_id = ? and begun_at < ?")
                .params(runId, start)
                .query((row, _) -> row.getInt(1))
                .single();
    }

    /** Empty if there is no such run. */
    public Optional<Long> add(String runId) {
        return jdbc.sql("insert into step_marks (run_id, process) select id, ? from runs where id = ? returning id")
                .params(process, runId)
                .query((row, _) -> row.getLong(1))
                .optional();
    }

    public void remove(long mark) {
        jdbc.sql("delete from step_marks where id = ?").param(mark).update();
    }

    /** For a run that has moved on, and so was not the cause. */
    public void forgetDeathsIn(String runId) {
        jdbc.sql("delete from step_marks where run_id = ? and begun_at < ?")
                .params(runId, start)
                .update();
    }
}
