package dev.conclave.gateway.policy;

import java.time.Duration;

/** A token bucket that starts full. The caller gives the time, from a clock that never steps back. */
public final class RateBucket {
    private static final long SECOND = Duration.ofSeconds(1).toNanos();

    private final long interval;
    private final long capacity;
    private long fullAt;

    public RateBucket(int perSecond, int burst, long nowNanos) {
        interval = SECOND / perSecond;
        capacity = interval * burst;
        fullAt = nowNanos;
    }

    /** Takes a token if there is one. */
    public synchronized boolean take(long nowNanos) {
        long owed = Math.max(0, fullAt - nowNanos) + interval;
        if (owed > capacity) {
            return false;
        }
        fullAt = nowNanos + owed;
        return true;
    }
}
