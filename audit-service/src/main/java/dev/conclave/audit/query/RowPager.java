package dev.conclave.audit.query;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.database.Database;
import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Reads rows a page at a time. No connection is held between pages, so a slow client holds none. */
public final class RowPager implements AutoCloseable {
    public static final int MAX_ROWS = 1000;

    /** A page ends with the row that takes it past this size. */
    private static final int MAX_BYTES = 4 * 1024 * 1024;

    /** Smaller, since there may be many streams, and each holds its page while its client reads. */
    private static final int MAX_STREAM_BYTES = 256 * 1024;

    /**
     * With stale statistics, or bounds that it cannot see, Postgres would fetch every match and sort them to give one
     * page. Walking an index in order stops as soon as the page is full.
     */
    private static final String WALK_IN_ORDER =
            "select set_config('enable_sort', 'off', true), set_config('plan_cache_mode', 'force_custom_plan', true)";

    /** Streams ask one question many times a second. With these it takes one round trip and no planning. */
    private static final String STREAM_SETTINGS =
            "set enable_sort = off; set enable_seqscan = off; set jit = off; set plan_cache_mode = force_generic_plan";

    private static final int STREAM_CONNECTIONS = 4;

    private enum Direction {
        FORWARD(">", "asc", 0),
        BACKWARD("<", "desc", Long.MAX_VALUE);

        final String comparison;
        final String order;
        final long firstSeq;

        Direction(String comparison, String order, long firstSeq) {
            this.comparison = comparison;
            this.order = order;
            this.firstSeq = firstSeq;
        }
    }

    private final Database database;
    private final JdbcClient jdbc;
    private final Database streams;

    public RowPager(Database database) {
        this.database = database;
        this.jdbc = database.jdbc();
        streams = database.beside("audit-streams", STREAM_CONNECTIONS, STREAM_SETTINGS);
    }

    /** The first rows after that position that pass the filter. */
    public RowPage after(long position, RowFilter filter, int limit) {
        return beyond(position, filter, limit, Direction.FORWARD);
    }

    /** The last rows before that position that pass the filter, newest first. */
    public RowPage before(long position, RowFilter filter, int limit) {
        return beyond(position, filter, limit, Direction.BACKWARD);
    }

    private RowPage beyond(long position, RowFilter filter, int limit, Direction direction) {
        var values = new ArrayList<>(filter.values());
        values.add(position);
        String condition = filter.sql() + " and position " + direction.comparison + " ?";
        if (filter.runId().isEmpty()) {
            values.add(lastPosition());
            return read(condition + " and position <= ?", values, "position " + direction.order, limit);
        }
        // Within a run the two orders agree, and only the run's own index can serve this one.
        values.addAll(List.of(position, filter.runId().get(), direction.firstSeq));
        condition += " and seq " + direction.comparison
                + " coalesce((select seq from events where position = ? and run_id = ?), ?)";
        return read(condition, values, "seq " + direction.order, limit);
    }

    /** The first rows of the run after that number, for a live stream. */
    public RowPage ofRun(String runId, long seq) {
        return select(
                streams.jdbc(), "run_id = ? and seq > ?", List.of(runId, seq), "seq", MAX_ROWS / 4, MAX_STREAM_BYTES);
    }

    /** The position of the newest row behind which no other can still appear, or 0. */
    public long lastPosition() {
        return jdbc.sql("select settled_position()").query(Long.class).single();
    }

    /** Whether the run has a {@code run.finished} with that number or a lower one. */
    public boolean finishedBy(String runId, long seq) {
        return jdbc.sql("select exists (select from events where run_id = ? and type = 'run.finished' and seq <= ?)")
                .params(runId, seq)
                .query(Boolean.class)
                .single();
    }

    /** Whether retention has removed rows of the run. */
    public boolean expired(String runId) {
        return jdbc.sql("select exists (select from marks where run_id = ? and kind = 'removed')")
                .param(runId)
                .query(Boolean.class)
                .single();
    }

    @Override
    public void close() {
        streams.close();
    }

    private RowPage read(String condition, List<Object> values, String order, int limit) {
        return requireNonNull(database.transactions().execute(_ -> {
            jdbc.sql(WALK_IN_ORDER).query().singleRow();
            return select(jdbc, condition, values, order, limit, MAX_BYTES);
        }));
    }

    private static RowPage select(
            JdbcClient jdbc, String condition, List<Object> values, String order, int limit, int maxBytes) {
        // Rows past the size come back without their text, which Postgres then does not even fetch.
        return jdbc.sql("""
            select position, seq, type,
                   case when sum(octet_length(json)) over (order by %2$s rows unbounded preceding)
                             - octet_length(json) < %4$d then json end
            from (select position, seq, type, json from events where %1$s order by %2$s limit %3$d + 1) as page
            order by %2$s
            """.formatted(condition, order, limit, maxBytes))
                .params(values)
                .query(rows -> {
                    var entries = new ArrayList<RowPage.Entry>();
                    while (rows.next()) {
                        String json = rows.getString(4);
                        if (json == null || entries.size() == limit) {
                            return new RowPage(entries, true);
                        }
                        entries.add(new RowPage.Entry(rows.getLong(1), rows.getLong(2), rows.getString(3), json));
                    }
                    return new RowPage(entries, false);
                });
    }
}
