package dev.conclave.client;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Repeats a call that is safe to repeat while it fails for a temporary reason, for as long as patience lasts. */
final class Retry {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

    private Retry() {}

    static <T> T within(Duration patience, Supplier<T> call) {
        Duration waited = Duration.ZERO;
        while (true) {
            try {
                return call.get();
            } catch (ConclaveException e) {
                if (!e.isTemporary() || waited.compareTo(patience) >= 0) {
                    throw e;
                }
                Duration pause = Collections.min(List.of(waited.plus(FIRST_PAUSE), LONGEST_PAUSE));
                sleep(pause);
                waited = waited.plus(pause);
            }
        }
    }

    static void sleep(Duration pause) {
        try {
            Thread.sleep(pause);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ConclaveException("Interrupted while waiting for the server.", e);
        }
    }
}
