package dev.conclave.worker.builtin.tools;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Lets so many actions start within any one window of time. */
final class ActionRateLimit {
    private final int actions;
    private final Duration window;
    private final Deque<Long> starts = new ArrayDeque<>();

    ActionRateLimit(int actions, Duration window) {
        this.actions = actions;
        this.window = window;
    }

    /** Books an action, and says how long it must wait. */
    Duration admit(long nowNanos) {
        long wait = starts.size() < actions ? 0 : Math.max(0, starts.remove() + window.toNanos() - nowNanos);
        starts.add(nowNanos + wait);
        return Duration.ofNanos(wait);
    }
}
