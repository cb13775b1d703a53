package dev.conclave.audit.store;

import dev.conclave.audit.proof.Link;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.rows.Column;
import dev.conclave.audit.rows.Row;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.schemas.Event;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Gatherers;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Appends batches of events. Writers of all instances take turns, so a row is never committed behind one with a later
 * position: that is what lets a cursor and a checkpoint be one number.
 */
public final class EventWriter {
    /** The time-out frees the turn of a writer whose machine is gone. A plan made while the table is small must last. */
    private static final String TAKE_TURN = """
            select pg_advisory_xact_lock('events'::regclass::oid::bigint),
                   set_config('idle_in_transaction_session_timeout', '30s', true),
                   set_config('enable_seqscan', 'off', true),
                   set_config('jit', 'off', true)
            """;

    /** The checkpoints remember how far the trail had come when retention has taken its last rows. */
    private static final String TIP = """
            select greatest((select max(position) from events),
                            (select through from checkpoints order by number desc limit 1), 0),
                   coalesce((select max(latest_ms) from events), 0)
            """;

    private static final String HEADS = """
            select run.id, head.seq, head.hash
            from unnest(?::text[]) as run (id), lateral (
                (select seq, hash from events where run_id = run.id order by seq desc limit 1)
                union all
                (select seq, hash from marks where run_id = run.id order by seq desc limit 1)
                order by seq desc limit 1) as head
            """;

    private static final String INSERT =
            "insert into events (%1$s, seal, json) select %2$s, seal, json from unnest(%3$s, ?::text[], ?::text[]) as batch (%1$s, seal, json)"
                    .formatted(
                            Column.each(Column::sqlName),
                            Column.each(column -> column.sqlName() + "::" + column.sqlType()),
                            Column.each(_ -> "?::text[]"));

    private static final int PART = 200;

    private final Database database;
    private final JdbcClient jdbc;
    private final SigningKey key;

    public EventWriter(Database database, SigningKey key) {
        this.database = database;
        this.jdbc = database.jdbc();
        this.key = key;
    }

    /**
     * The id of the trail in the database, which is begun if there is none.
     *
     * @throws IllegalStateException if it was begun with another key, since no row added with this one would verify
     */
    public String openTrail() {
        String publicKey = key.verifyingKey().pem();
        jdbc.sql("insert into trail (public_key) values (?) on conflict do nothing")
                .param(publicKey)
                .update();
        return jdbc.sql("select id::text from trail where public_key = ?")
                .param(publicKey)
                .query(String.class)
                .optional()
                .orElseThrow(() -> new IllegalStateException(
                        "The audit trail in this database was begun with another signing key. Set audit.key_file to"
                                + " that key (audit.key in the home that began it). If it is lost, set the trail aside"
                                + " with 'alter schema audit rename to audit_old' to begin a new one."));
    }

    /**
     * Stores those of the events that are new, in order, or none.
     *
     * @throws BadRecordException if one of them can never be stored
     */
    public void append(List<Event> events) {
        events.forEach(Row::requireKeys);
        database.transactions().executeWithoutResult(_ -> {
            jdbc.sql(TAKE_TURN).query().singleRow();
            List<Event> fresh = withoutTwins(events);
            if (!fresh.isEmpty()) {
                Object runs = fresh.stream().map(Event::getRunId).distinct().toArray(String[]::new);
                insert(fresh, numbering(heads(runs)));
                jdbc.sql("select count(pg_notify(?, run)) from unnest(?::text[]) as run")
                        .params(Commits.CHANNEL, runs)
                        .query()
                        .singleRow();
            }
        });
    }

    private List<Event> withoutTwins(List<Event> events) {
        Object ids = events.stream().map(Event::getId).toArray(String[]::new);
        var seen = new HashSet<>(jdbc.sql("select id from events where id = any (?::text[])")
                .param(ids)
                .query((row, _) -> row.getString(1))
                .list());
        return events.stream().filter(event -> seen.add(event.getId())).toList();
    }

    private Map<String, Link> heads(Object runs) {
        var heads = new HashMap<String, Link>();
        jdbc.sql(HEADS).param(runs).query(row -> {
            heads.put(row.getString(1), new Link(row.getLong(2), row.getString(3)));
        });
        return heads;
    }

    private Numbering numbering(Map<String, Link> heads) {
        return jdbc.sql(TIP)
                .query((row, _) -> new Numbering(key, heads, row.getLong(1), row.getLong(2)))
                .single();
    }

    /** Making rows takes about as long as inserting them, so each part is made while Postgres has the one before. */
    private void insert(List<Event> events, Numbering numbering) {
        List<List<Event>> parts =
                events.stream().gather(Gatherers.windowFixed(PART)).toList();
        List<Object> arrays = numbering.arraysOf(parts.getFirst());
        for (List<Event> part : parts.subList(1, parts.size())) {
            var next = CompletableFuture.supplyAsync(() -> numbering.arraysOf(part), Thread::startVirtualThread);
            jdbc.sql(INSERT).params(arrays).update();
            try {
                arrays = next.join();
            } catch (CompletionException e) {
                throw e.getCause() instanceof BadRecordException bad ? bad : e;
            }
        }
        jdbc.sql(INSERT).params(arrays).update();
    }
}
