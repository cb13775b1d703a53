package dev.conclave.worker.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class PausableDeadlineTest {
    @Test
    void shouldOutlastAPauseOfAnHourButNotManyShortWaits() {
        var deadline = new PausableDeadline(Duration.ofSeconds(1));

        deadline.spendSince(System.nanoTime() - Duration.ofHours(1).toNanos());
        assertThat(deadline.isSpent()).isFalse();

        for (int i = 0; i < 20; i++) {
            deadline.spendSince(System.nanoTime() - Duration.ofMillis(50).toNanos());
        }
        assertThat(deadline.isSpent()).isTrue();
    }
}
