package dev.conclave.worker.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class PatienceTest {
    @Test
    void shouldOutlastAPauseOfAnHourButNotManyShortWaits() {
        var patience = new Patience(Duration.ofSeconds(1));

        patience.spendSince(System.nanoTime() - Duration.ofHours(1).toNanos());
        assertThat(patience.isSpent()).isFalse();

        for (int i = 0; i < 20; i++) {
            patience.spendSince(System.nanoTime() - Duration.ofMillis(50).toNanos());
        }
        assertThat(patience.isSpent()).isTrue();
    }
}
