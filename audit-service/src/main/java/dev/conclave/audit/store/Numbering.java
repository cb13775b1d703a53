package dev.conclave.audit.store;

import dev.conclave.audit.proof.Link;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.rows.Column;
import dev.conclave.audit.rows.Row;
import dev.conclave.schemas.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the rows of one transaction: numbered, chained and sealed. One thread at a time may use it. */
final class Numbering {
    private final SigningKey key;
    private final Map<String, Link> heads;
    private long position;
    private long latestMs;

    /** It goes on from the last link of each run, and from the last position and the latest time of all. */
    Numbering(SigningKey key, Map<String, Link> heads, long position, long latestMs) {
        this.key = key;
        this.heads = heads;
        this.position = position;
        this.latestMs = latestMs;
    }

    /** The next rows, as one array for each {@link Column}, one of seals and one of JSON texts. */
    List<Object> arraysOf(List<Event> events) {
        List<Row> rows = events.stream().map(this::next).toList();
        var arrays = new ArrayList<Object>();
        for (Column column : Column.values()) {
            var values = new @Nullable String[rows.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = rows.get(i).columns().get(column);
            }
            arrays.add(values);
        }
        arrays.add(rows.stream().map(row -> key.seal(row.sealedText())).toArray(String[]::new));
        arrays.add(rows.stream().map(Row::json).toArray(String[]::new));
        return arrays;
    }

    private Row next(Event event) {
        Row row = Row.of(event, heads.getOrDefault(event.getRunId(), Link.START), ++position, latestMs);
        heads.put(event.getRunId(), row.link());
        latestMs = row.number(Column.LATEST_MS);
        return row;
    }
}
