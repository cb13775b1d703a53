package dev.conclave.runapi.batches;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a batch's next run may spend. Each run holds its budget until it has ended, and the gateway keeps it within
 * that, so the batch as a whole can never pass its own.
 */
sealed interface BudgetShare {
    /** Too little for any model call. */
    BigDecimal LEAST_USD = new BigDecimal("0.0001");

    /**
     * The run may start.
     *
     * @param usd null where the batch has no budget, so that the run keeps its own
     * @param isRest whether this is all that the batch has left
     */
    record Granted(@Nullable BigDecimal usd, boolean isRest) implements BudgetShare {}

    /** The runs under way hold the money or the slots. */
    record Wait() implements BudgetShare {}

    record Spent() implements BudgetShare {}

    /**
     * Decides for the first task that waits.
     *
     * @param held what each of the runs under way holds
     * @param pending how many tasks wait, counted up to the batch's {@code maxConcurrent}; at least 1
     */
    static BudgetShare of(Batch batch, List<BigDecimal> held, int pending) {
        int slots = (batch.oneAtATime() ? 1 : batch.maxConcurrent()) - held.size();
        if (slots <= 0) {
            return new Wait();
        }
        BigDecimal max = batch.maxCostUsd();
        if (max == null) {
            return new Granted(null, false);
        }
        BigDecimal free = held.stream().reduce(max.subtract(batch.spentUsd()), BigDecimal::subtract);
        BigDecimal own = batch.runCostUsd();
        if (own != null && own.compareTo(free) <= 0) {
            return new Granted(own, false);
        }
        int takers = own == null ? Math.min(slots, pending) : 1;
        BigDecimal share = free.divide(BigDecimal.valueOf(takers), 6, RoundingMode.DOWN);
        if (!held.isEmpty() && (own != null || share.compareTo(LEAST_USD) < 0)) {
            return new Wait();
        }
        return share.compareTo(LEAST_USD) < 0 ? new Spent() : new Granted(share, held.isEmpty() && takers == 1);
    }
}
