package dev.conclave.scheduler.store;

import dev.conclave.kit.kafka.BadRecordException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** Reads the rows of a query for many runs, so that one which is damaged, or of a later release, costs only itself. */
final class LenientRows {
    private static final Logger LOG = LoggerFactory.getLogger(LenientRows.class);

    interface RowReader<T> {
        T read() throws SQLException;
    }

    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    /** Empty if it cannot be read, which is logged once for each run. */
    <T> Optional<T> read(String runId, RowReader<T> reader) throws SQLException {
        try {
            return Optional.of(reader.read());
        } catch (BadRecordException | IllegalStateException | JacksonException e) {
            if (reported.add(runId)) {
                LOG.atError()
                        .addKeyValue("run", runId)
                        .addKeyValue("cause", e.getMessage())
                        .log("A stored run is passed over");
            }
            return Optional.empty();
        }
    }
}
