package dev.conclave.worker.builtin.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ActionRateLimitTest {
    @Test
    void shouldHoldBackOnlyWhatPassesTheRate() {
        var pace = new ActionRateLimit(2, Duration.ofNanos(100));

        assertThat(Stream.of(0, 10, 20, 100, 500).map(now -> pace.admit(now).toNanos()))
                .containsExactly(0L, 0L, 80L, 10L, 0L);
    }
}
