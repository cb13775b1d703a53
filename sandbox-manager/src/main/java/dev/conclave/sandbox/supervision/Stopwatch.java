package dev.conclave.sandbox.supervision;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The time that an attempt has used, which stands still during a pause.
 *
 * @param usedMillis the time before {@code runningSince}
 * @param runningSince in milliseconds of the epoch; null during a pause
 */
record Stopwatch(long usedMillis, @Nullable Long runningSince) {
    static Stopwatch startedAt(Instant now) {
        return new Stopwatch(0, now.toEpochMilli());
    }

    Duration used(Instant now) {
        return Duration.ofMillis(
                usedMillis + (runningSince == null ? 0 : Math.max(0, now.toEpochMilli() - runningSince)));
    }

    Stopwatch pausedAt(Instant now) {
        return new Stopwatch(used(now).toMillis(), null);
    }

    Stopwatch resumedAt(Instant now) {
        return runningSince == null ? new Stopwatch(usedMillis, now.toEpochMilli()) : this;
    }
}
