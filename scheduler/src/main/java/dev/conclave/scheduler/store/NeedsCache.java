package dev.conclave.scheduler.store;

import dev.conclave.kit.database.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * What every unfinished run needs, kept current by reading only the runs that have changed. A change is known by its
 * transaction, so one that commits late is not missed. One thread uses it.
 */
public final class NeedsCache {
    /** A whole reading mends whatever a restore of the database has done behind the process's back. */
    private static final Duration WHOLE_EVERY = Duration.ofMinutes(1);

    private static final String CHANGED = """
            select changed.run_seq as seq, id, owner, profile, format, needs
            from (select distinct run_seq from need_changes
                  where changed_in >= pg_snapshot_xmin(:seen::pg_snapshot)
                    and not pg_visible_in_snapshot(changed_in, :seen::pg_snapshot)) as changed
            left join lateral (select * from runs where seq = changed.run_seq and finished_at is null limit 1) as run on true""";

    private final JdbcClient jdbc;
    private final LenientRows lenient = new LenientRows();
    private final SortedMap<Long, RunStore.Unfinished> bySeq = new TreeMap<>();
    private @Nullable String seen;
    private long readWholeAt;

    public NeedsCache(Database database) {
        jdbc = database.jdbc();
    }

    /** Oldest first, and without any that cannot be read. It has all that was committed before the call. */
    public Collection<RunStore.Unfinished> current() {
        String earlier = seen;
        // If this fails midway, the next call starts afresh.
        seen = null;
        String now = jdbc.sql("select pg_current_snapshot()::text")
                .query(String.class)
                .single();
        if (earlier == null || System.nanoTime() - readWholeAt > WHOLE_EVERY.toNanos()) {
            readWholeAt = System.nanoTime();
            bySeq.clear();
            jdbc.sql("select seq, id, owner, profile, format, needs from runs where finished_at is null")
                    .query(this::take);
            jdbc.sql("delete from need_changes where changed_at < now() - interval '3 minutes'")
                    .update();
        } else {
            jdbc.sql(CHANGED).param("seen", earlier).query(this::take);
        }
        seen = now;
        return Collections.unmodifiableCollection(bySeq.values());
    }

    private void take(ResultSet row) throws SQLException {
        long seq = row.getLong("seq");
        bySeq.remove(seq);
        if (row.getString("id") != null) {
            RunStore.unfinishedIn(row, lenient).ifPresent(run -> bySeq.put(seq, run));
        }
    }
}
