package dev.conclave.audit.evidence;

import dev.conclave.audit.keys.KeyHistory;
import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.proof.ChainLink;
import dev.conclave.audit.proof.RunMark;
import dev.conclave.audit.proof.VerificationResult;
import dev.conclave.audit.rows.Column;
import dev.conclave.audit.rows.ErasedRows;
import dev.conclave.audit.rows.Row;
import dev.conclave.audit.store.EventWriter;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Topics;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.node.ObjectNode;

/**
 * Erases a run, in one transaction. A checkpoint records how far its chain had come. The chain then goes on with what
 * {@link ErasedRows} keeps, and ends with the event that asked for the erasure.
 */
public final class TrailEraser {
    private static final int PAGE_ROWS = 50;

    private static final String HEAD = """
            (select seq, hash from events where run_id = :run order by seq desc limit 1)
            union all (select seq, hash from marks where run_id = :run order by seq desc limit 1)
            order by seq desc limit 1
            """;

    private static final String SPEND = """
            select %s, json from events where run_id = ? and type = any (?::text[]) and seq > ? and seq <= ?
            order by events.seq limit %d
            """.formatted(Column.each(column -> column.sqlName() + "::text"), PAGE_ROWS);

    private static final String REWRITE = "update events set (%s, seal, json) = (%s, ?, ?) where position = ?"
            .formatted(Column.each(Column::sqlName), Column.each(column -> "?::text::" + column.sqlType()));

    private final JdbcClient jdbc;
    private final EventWriter writer;
    private final CheckpointSigner checkpoints;
    private final TrailVerifier verifier;
    private final Keyring keys;

    public TrailEraser(
            Database database, EventWriter writer, CheckpointSigner checkpoints, TrailVerifier verifier, Keyring keys) {
        this.jdbc = database.jdbc();
        this.writer = writer;
        this.checkpoints = checkpoints;
        this.verifier = verifier;
        this.keys = keys;
    }

    public static boolean isErasure(Event event) {
        return event.getType().equals(EventTypes.RUN_DELETED);
    }

    /** Does nothing the second time. */
    public void erase(Event event) {
        Row.requireKeys(event);
        Control control = event.getControl();
        if (control == null || event.getRunId().equals(Topics.SYSTEM_KEY)) {
            throw new BadRecordException("An event of the type run.deleted must name a run, and who deleted it");
        }
        writer.alone(_ -> {
            boolean done = jdbc.sql("""
                            select exists (select from events where id = ?)
                                or exists (select from events where type = 'run.deleted' and run_id = ?)""")
                    .params(event.getId(), event.getRunId())
                    .query(Boolean.class)
                    .single();
            if (!done) {
                var _ = checkpoints.takeTurn();
                control.setChanges(removeRows(event.getRunId(), event.getId()).toString());
                writer.append(List.of(event));
            }
        });
    }

    /** Returns what has changed, in the form of {@link Control#getChanges}. */
    private ObjectNode removeRows(String runId, String eventId) {
        // Rows that fail verification are not sealed anew, and the record keeps what was found.
        VerificationResult found = verifier.checkRun(runId, false);
        ChainLink head = jdbc.sql(HEAD)
                .param("run", runId)
                .query((row, _) -> new ChainLink(row.getLong(1), row.getString(2)))
                .optional()
                .orElse(ChainLink.START);
        jdbc.sql("""
                        insert into erased_blobs (event_id, sha256)
                        select distinct ?, unnest(blobs) from events where run_id = ? on conflict do nothing""").params(eventId, runId).update();
        long kept = keepSpend(runId, found.removedEvents() + found.events(), head);
        int removed = jdbc.sql("delete from events where run_id = ? and seq <= ?")
                .params(runId, head.seq())
                .update();
        checkpoints.signRemoval(head.seq() == 0 ? List.of() : List.of(new RunMark(runId, RunMark.REMOVED, head)));

        ObjectNode changes = Json.MAPPER.createObjectNode();
        changes.putObject("rows").put("from", removed + kept).put("to", kept);
        found.problems()
                .forEach(problem -> changes.putObject("problem")
                        .put("from", problem.message())
                        .putNull("to"));
        return changes;
    }

    /** In place, since a row that came last with an old time would slow every later search by time. */
    private long keepSpend(String runId, long lastGoodSeq, ChainLink head) {
        KeyHistory history = keys.history();
        ChainLink link = head;
        long after = 0;
        List<Row> page;
        do {
            page = jdbc.sql(SPEND)
                    .params(runId, ErasedRows.TYPES.toArray(String[]::new), after, lastGoodSeq)
                    .query((row, _) -> TrailVerifier.row(row))
                    .list();
            for (Row whole : page) {
                Row remains = whole.erasedAfter(link);
                long position = remains.number(Column.POSITION);
                var values = new ArrayList<@Nullable Object>();
                for (Column column : Column.values()) {
                    values.add(remains.columns().get(column));
                }
                values.addAll(
                        List.of(history.atPosition(position).seal(remains.sealedText()), remains.json(), position));
                jdbc.sql(REWRITE).params(values).update();
                link = remains.link();
                after = whole.link().seq();
            }
        } while (page.size() == PAGE_ROWS);
        return link.seq() - head.seq();
    }
}
