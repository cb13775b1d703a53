package dev.conclave.kit.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BatchPacerTest {
    private static final long INTERVAL = 1000;

    /** The clock overflows on the way, as that of {@link System#nanoTime} may. */
    private long now = Long.MAX_VALUE - 10 * INTERVAL;

    private final BatchPacer pace = new BatchPacer(Duration.ofNanos(INTERVAL), now);

    @Test
    void shouldLetABurstThroughAndThenOneBatchAnInterval() {
        assertThat(waitsOf(BatchPacer.BURST, 0)).containsOnly(0L);
        assertThat(waitsOf(100, 0)).containsOnly(INTERVAL);
    }

    @Test
    void shouldCountTheWorkAsPartOfTheInterval() {
        waitsOf(BatchPacer.BURST, 0);

        assertThat(waitsOf(100, 300)).containsOnly(INTERVAL - 300);
    }

    @Test
    void shouldNeverHoldUpAConsumerThatIsSlowAnyway() {
        assertThat(waitsOf(100, INTERVAL)).containsOnly(0L);
    }

    @Test
    void shouldAllowOnlyOneBurstAfterAnyRest() {
        waitsOf(100, 0);
        now += 1000 * INTERVAL;

        assertThat(waitsOf(BatchPacer.BURST, 0)).containsOnly(0L);
        assertThat(waitsOf(1, 0)).containsExactly(INTERVAL);
    }

    private List<Long> waitsOf(int batches, long work) {
        return Stream.generate(() -> {
                    now += work;
                    long wait = pace.afterBatch(now);
                    now += wait;
                    return wait;
                })
                .limit(batches)
                .toList();
    }
}
