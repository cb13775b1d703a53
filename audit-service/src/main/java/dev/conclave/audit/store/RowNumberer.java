package dev.conclave.audit.store;

import dev.conclave.audit.proof.ChainLink;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.rows.Column;
import dev.conclave.audit.rows.Row;
import dev.conclave.schemas.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the rows of one transaction: numbered, chained and sealed. One thread at a time may use it. */
final class RowNumberer {
    private final SigningKey key;
    private final Map<String, ChainLink> heads;
    private long position;
    private long latestMs;

    RowNumberer(SigningKey key, TrailHead head, Reservation reservation) {
        this.key = key;
        heads = new HashMap<>(head.heads());
        position = reservation.afterPosition();
        latestMs = reservation.afterMs();
    }

    /** The next rows, as one array for each {@link Column}, one of seals and one of JSON texts. A column that none of them fills is null. */
    List<@Nullable Object> arraysOf(List<Event> events) {
        List<Row> rows = events.stream().map(this::next).toList();
        var arrays = new ArrayList<@Nullable Object>();
        for (Column column : Column.values()) {
            var values = new @Nullable String[rows.size()];
            boolean used = false;
            for (int i = 0; i < values.length; i++) {
                values[i] = rows.get(i).columns().get(column);
                used |= values[i] != null;
            }
            arrays.add(used ? values : null);
        }
        arrays.add(rows.stream().map(row -> key.seal(row.sealedText())).toArray(String[]::new));
        arrays.add(rows.stream().map(Row::json).toArray(String[]::new));
        return arrays;
    }

    private Row next(Event event) {
        Row row = Row.of(event, heads.getOrDefault(event.getRunId(), ChainLink.START), ++position, latestMs);
        heads.put(event.getRunId(), row.link());
        latestMs = row.number(Column.LATEST_MS);
        return row;
    }
}
