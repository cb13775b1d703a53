package dev.conclave.audit.store;

import dev.conclave.audit.rows.Row;
import dev.conclave.schemas.Event;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * The positions that one transaction may fill.
 *
 * @param afterMs the latest time of all rows before them
 */
record Reservation(long afterPosition, long afterMs) {
    static Reservation of(JdbcClient jdbc, List<Event> events) {
        return jdbc.sql("select after_position, after_ms from reserve_positions(?, ?)")
                .params(
                        events.size(),
                        events.stream().mapToLong(Row::timeOf).max().orElse(0))
                .query((row, _) -> new Reservation(row.getLong(1), row.getLong(2)))
                .single();
    }
}
