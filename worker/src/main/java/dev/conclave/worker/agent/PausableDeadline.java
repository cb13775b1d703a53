package dev.conclave.worker.agent;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A time limit that stands still while the sandbox is paused. The system's clocks run on during a pause, so it counts
 * short waits instead, and a pause of any length uses up only one of them.
 */
public final class PausableDeadline {
    private static final long SLICE_NANOS = 50_000_000;

    private long leftNanos;

    public PausableDeadline(Duration limit) {
        leftNanos = limit.toNanos();
    }

    /** Waits for readers to open the latch. A process that escaped may hold their pipes open, so idle ones get only so long. */
    public static void awaitUnlessIdle(CountDownLatch latch, Duration grace, BooleanSupplier busy)
            throws InterruptedException {
        for (var deadline = new PausableDeadline(grace); !deadline.isSpent() && !deadline.awaitBriefly(latch); ) {
            if (busy.getAsBoolean()) {
                deadline = new PausableDeadline(grace);
            }
        }
    }

    public boolean isSpent() {
        return leftNanos <= 0;
    }

    /** Counts a wait that began at that {@link System#nanoTime()}. */
    public void spendSince(long startNanos) {
        leftNanos -= Math.min(System.nanoTime() - startNanos, SLICE_NANOS);
    }

    public void sleep(Duration pause) throws InterruptedException {
        long start = System.nanoTime();
        Thread.sleep(pause);
        spendSince(start);
    }

    /** Waits for the latch for one short while. True if it is open. */
    public boolean awaitBriefly(CountDownLatch latch) throws InterruptedException {
        long start = System.nanoTime();
        boolean open = latch.await(SLICE_NANOS, TimeUnit.NANOSECONDS);
        spendSince(start);
        return open;
    }

    /** Waits for the latch until the time is spent. True if it is open. */
    public boolean await(CountDownLatch latch) throws InterruptedException {
        while (!isSpent()) {
            if (awaitBriefly(latch)) {
                return true;
            }
        }
        return false;
    }
}
