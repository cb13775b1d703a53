package dev.conclave.audit.store;

import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.rows.Column;
import dev.conclave.audit.rows.Row;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.schemas.Event;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.LongConsumer;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Appends batches of events. Writers work side by side, each in a range of positions that it has reserved, so a row may be
 * committed behind one with a later position. Cursors and checkpoints are still one number, since they go no further than
 * the SQL function {@code settled_position}.
 *
 * <p>A run's events are in one partition, and so with one writer. Where two do meet in a run, as in a rebalance, the
 * table's keys refuse the later one, which then tries again alone.
 */
public final class EventWriter {
    /**
     * The time-out frees the locks of a writer whose machine is gone. A plan made while the table is small must last. The
     * notices go out with the commit.
     */
    private static final String BEGIN = """
            select %s('events'::regclass::oid::bigint),
                   set_config('idle_in_transaction_session_timeout', '30s', true),
                   set_config('enable_seqscan', 'off', true),
                   set_config('plan_cache_mode', 'force_generic_plan', true),
                   set_config('jit', 'off', true),
                   (select count(pg_notify(?, run)) from unnest(?::text[]) as run)
            """;

    private static final String BESIDE_OTHERS = BEGIN.formatted("pg_advisory_xact_lock_shared");
    private static final String ALONE = BEGIN.formatted("pg_advisory_xact_lock");

    /** Unlike in a from clause, these unnests copy nothing. They run in step, and a null array gives nulls. */
    private static final String INSERT =
            "insert into events (%s, seal, json) select %s, unnest(?::text[]), unnest(?::text[])"
                    .formatted(
                            Column.each(Column::sqlName),
                            Column.each(column -> "unnest(?::text[])::" + column.sqlType()));

    private static final int PART = 200;

    private final Database database;
    private final JdbcClient jdbc;
    private final Keyring keys;

    public EventWriter(Database database, Keyring keys) {
        this.database = database;
        this.jdbc = database.jdbc();
        this.keys = keys;
    }

    /** Runs the work in one transaction, during which nobody else appends, and gives it the last position. */
    public void alone(LongConsumer work) {
        database.transactions().executeWithoutResult(_ -> {
            jdbc.sql(ALONE)
                    .params(CommitListener.CHANNEL, new String[0])
                    .query()
                    .singleRow();
            work.accept(Reservation.of(jdbc, List.of()).afterPosition());
        });
    }

    /**
     * Stores those of the events that are new, in order, or none. What comes late for a deleted run is dropped.
     *
     * @throws BadRecordException if one of them can never be stored
     */
    public void append(List<Event> events) {
        events.forEach(Row::requireKeys);
        try {
            append(events, BESIDE_OTHERS);
        } catch (DuplicateKeyException | PessimisticLockingFailureException metAnother) {
            append(events, ALONE);
        }
    }

    private void append(List<Event> events, String begin) {
        String[] runs = events.stream().map(Event::getRunId).distinct().toArray(String[]::new);
        database.transactions().executeWithoutResult(_ -> {
            jdbc.sql(begin).params(CommitListener.CHANNEL, runs).query().singleRow();
            TrailHead head = TrailHead.read(jdbc, events, runs);
            var seen = new HashSet<>(head.stored());
            List<Event> fresh = events.stream()
                    .filter(event -> !head.erased().contains(event.getRunId()) && seen.add(event.getId()))
                    .toList();
            if (!fresh.isEmpty()) {
                // After the heads were read, so that within a run the positions rise as the numbers do.
                insert(fresh, new RowNumberer(keys.keyOf(head.publicKey()), head, Reservation.of(jdbc, fresh)));
            }
        });
    }

    /** Making rows takes about as long as inserting them, so each part is made while Postgres has the one before. */
    private void insert(List<Event> events, RowNumberer numbering) {
        List<List<Event>> parts =
                events.stream().gather(Gatherers.windowFixed(PART)).toList();
        List<@Nullable Object> arrays = numbering.arraysOf(parts.getFirst());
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
