package dev.conclave.worker.forge;

import dev.conclave.worker.agent.Timing;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Predicate;

/** Carries the worker's own calls over a time in which the gateway restarts, is frozen, or lacks a store. */
public final class OutageRetry {
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 5000;

    /** One that is safe to make again. */
    public interface Call<T> {
        T make() throws IOException, InterruptedException;
    }

    private OutageRetry() {}

    /**
     * Makes the call until it succeeds, or fails for another reason than an outage. It gives up after twice the patience
     * for the gateway, since the relay may spend that once on a single try.
     */
    public static <T> T outlast(Timing timing, Predicate<IOException> isOutage, Call<T> call)
            throws IOException, InterruptedException {
        Duration patience = timing.gatewayPatience().multipliedBy(2);
        long start = System.nanoTime();
        for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            try {
                return call.make();
            } catch (IOException e) {
                if (!isOutage.test(e) || System.nanoTime() - start >= patience.toNanos()) {
                    throw e;
                }
            }
            Thread.sleep(pause);
        }
    }
}
