package dev.conclave.cli.display;

import java.time.Instant;

/** How many lines one source may show: a burst, then a steady rate. It goes by the events' own times. */
final class LineAllowance {
    static final int BURST = 30;

    private static final long MILLIS_PER_LINE = 500;

    private long creditMillis = BURST * MILLIS_PER_LINE;
    private long lastMillis;
    private long withheld;

    /** Whether a line of this time may be shown. One that may not is counted. */
    boolean admits(Instant time) {
        long now = Math.max(lastMillis, time.toEpochMilli());
        creditMillis = Math.min(BURST * MILLIS_PER_LINE, creditMillis + (now - lastMillis));
        lastMillis = now;
        if (creditMillis < MILLIS_PER_LINE) {
            withheld++;
            return false;
        }
        creditMillis -= MILLIS_PER_LINE;
        return true;
    }

    /** The number of lines withheld since the last call. */
    long takeWithheld() {
        long count = withheld;
        withheld = 0;
        return count;
    }
}
