package dev.conclave.scheduler.store;

import dev.conclave.kit.database.Database;
import dev.conclave.scheduler.state.RunState;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Reads the whole state of every run that has not ended, and takes no lock. */
public final class UnfinishedRuns {
    private final JdbcClient jdbc;

    public UnfinishedRuns(Database database) {
        jdbc = database.jdbc();
    }

    public List<RunState> all() {
        return jdbc.sql("select format, state from runs where finished_at is null")
                .query((row, _) -> StoredJson.read(row.getInt("format"), row.getString("state"), RunState.class))
                .list();
    }
}
