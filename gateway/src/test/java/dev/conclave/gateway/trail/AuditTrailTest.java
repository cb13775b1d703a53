package dev.conclave.gateway.trail;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.schemas.Event;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AuditTrailTest {
    @Test
    void shouldNotActOnARecordedDecisionWhileTheGrantsMayBeOutOfDate() {
        var current = new AtomicBoolean();
        var trail = new AuditTrail(
                _ -> CompletableFuture.completedFuture(null),
                current::get,
                new EventFactory("test", Clock.systemUTC()),
                new Scrubber(List.of()),
                Duration.ofMillis(50));

        assertThatThrownBy(() -> trail.decide(new Event())).isInstanceOf(Refusal.class);
        current.set(true);
        assertThatNoException().isThrownBy(() -> trail.decide(new Event()));
    }

    @Test
    void shouldWaitOutAGapInWhichKafkaTakesNothingAndTheGrantsAreStale() throws Refusal {
        var sends = new AtomicInteger();
        var looks = new AtomicInteger();
        var trail = new AuditTrail(
                _ -> sends.incrementAndGet() < 3
                        ? CompletableFuture.failedFuture(new IllegalStateException("no broker"))
                        : CompletableFuture.completedFuture(null),
                () -> looks.incrementAndGet() > 2,
                new EventFactory("test", Clock.systemUTC()),
                new Scrubber(List.of()),
                Duration.ofMinutes(1));

        trail.decide(new Event());

        assertThat(sends).hasValue(3);
        assertThat(looks).hasValue(3);
    }
}
