package dev.conclave.cli.server;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A bound on waiting for another process, which gives no signal that could be waited on instead. */
public final class Deadline {
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final long endNanos;

    public Deadline(Duration patience) {
        this.endNanos = System.nanoTime() + patience.toNanos();
    }

    /** Waits for the condition. False if time ran out first. */
    public boolean await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (!pause()) {
                return false;
            }
        }
        return true;
    }

    /** Waits a moment. False if time has run out. */
    boolean pause() {
        try {
            Thread.sleep(PAUSE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
        return System.nanoTime() - endNanos < 0;
    }
}
