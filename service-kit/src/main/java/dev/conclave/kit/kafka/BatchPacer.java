package dev.conclave.kit.kafka;

import java.time.Duration;

/**
 * Spaces out the batches of a consumer that has caught up. Each costs a fetch and usually a commit, however small it is,
 * so a steady trickle would take all the processor that it can get. A short burst, such as one run's steps, never waits.
 */
final class BatchPacer {
    static final int BURST = 25;

    private final long interval;
    private long restedAt;

    /** The caller gives the time, from a clock that never steps back. */
    BatchPacer(Duration interval, long nowNanos) {
        this.interval = interval.toNanos();
        restedAt = nowNanos;
    }

    /** How many nanoseconds to wait before the next batch: never more than the interval, if the caller did wait. */
    long afterBatch(long nowNanos) {
        long owed = Math.max(0, restedAt - nowNanos) + interval;
        restedAt = nowNanos + owed;
        return Math.max(0, owed - BURST * interval);
    }
}
