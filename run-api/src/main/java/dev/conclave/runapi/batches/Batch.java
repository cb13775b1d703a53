package dev.conclave.runapi.batches;

import dev.conclave.runapi.access.Caller;
import java.math.BigDecimal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A batch, without its template and its tasks.
 *
 * @param runCostUsd the budget that each run has by its template or its profile
 * @param oneAtATime whether a share of the budget has proved too small for a run
 * @param spentUsd what its ended runs have cost
 * @param endingAs the status that it will have once the runs under way have ended; it starts no more
 */
record Batch(
        String id,
        Caller owner,
        @Nullable BigDecimal runCostUsd,
        @Nullable BigDecimal maxCostUsd,
        int maxConcurrent,
        boolean oneAtATime,
        BigDecimal spentUsd,
        String status,
        @Nullable String endingAs,
        @Nullable String reason,
        @Nullable String cancelledBy,
        Instant createdAt,
        @Nullable Instant finishedAt) {
    /** The status of a batch that could not go on, as for want of money. Its other statuses are those of a run. */
    static final String STOPPED = "stopped";

    /** The status of a task that has no run yet, or is to get another. */
    static final String PENDING = "pending";

    boolean hasEnded() {
        return finishedAt != null;
    }
}
