package dev.conclave.scheduler.retention;

import dev.conclave.kit.database.Database;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Finds what is older than a cutoff. It changes nothing. */
public final class RetentionQueries {
    static final String UNUSED_UPLOADS =
            "blob_owners where run_id is null and stored_at < ? and not exists (select from runs_using(sha256))";

    private static final String RUNS = "runs where finished_at < ?";
    private static final String WORKSPACES = RUNS + " and not workspace_expired";
    private static final int PAGE = 200;

    private final JdbcClient jdbc;

    public RetentionQueries(Database database) {
        jdbc = database.jdbc();
    }

    /** Some of the runs that ended before the cutoff, oldest first. */
    public List<String> someRuns(Instant cutoff) {
        return ids(RUNS, cutoff);
    }

    /** The same, of those that have not given up their workspace. */
    public List<String> someWorkspaces(Instant cutoff) {
        return ids(WORKSPACES, cutoff);
    }

    public long countRuns(Instant cutoff) {
        return count(RUNS, cutoff);
    }

    public long countWorkspaces(Instant cutoff) {
        return count(WORKSPACES, cutoff);
    }

    public long countUploads(Instant cutoff) {
        return count(UNUSED_UPLOADS, cutoff);
    }

    /** The bytes of each of the services' schemas, which need not be on this machine's disk. */
    public Map<String, Long> schemaBytes() {
        var bytes = new TreeMap<String, Long>();
        jdbc.sql("""
                        select nspname, sum(pg_total_relation_size(pg_class.oid))
                        from pg_class join pg_namespace on relnamespace = pg_namespace.oid
                        where relkind = 'r' and nspname in ('runs', 'gateway', 'audit') group by nspname""").query(row -> {
            bytes.put(row.getString(1), row.getLong(2));
        });
        return bytes;
    }

    private List<String> ids(String rows, Instant cutoff) {
        return jdbc.sql("select id from " + rows + " order by finished_at limit " + PAGE)
                .param(cutoff.atOffset(ZoneOffset.UTC))
                .query((row, _) -> row.getString(1))
                .list();
    }

    private long count(String rows, Instant cutoff) {
        return jdbc.sql("select count(*) from " + rows)
                .param(cutoff.atOffset(ZoneOffset.UTC))
                .query(Long.class)
                .single();
    }
}
