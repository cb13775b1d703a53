package dev.conclave.scheduler.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BackendPatienceTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final Instant MISS = START.plus(Duration.ofDays(1));
    private static final Instant BOUND = MISS.plus(BackendPatience.LONGEST);

    private final BackendPatience patience = new BackendPatience();

    @Test
    void shouldWaitForABackendThatWasReadyUntilTheBoundFromItsFirstMiss() {
        patience.note(Set.of("docker"), START);
        patience.note(Set.of(), MISS);
        patience.note(Set.of(), BOUND.minusSeconds(1));

        assertThat(patience.awaits("docker", false, BOUND.minusSeconds(1))).isTrue();
        assertThat(patience.awaits("auto", false, BOUND.minusSeconds(1))).isTrue();
        assertThat(patience.awaits("docker", false, BOUND)).isFalse();
        assertThat(patience.awaits("e2b", false, MISS)).isFalse();
    }

    @Test
    void shouldStartAfreshOnceTheBackendHasRecovered() {
        patience.note(Set.of("docker"), START);
        patience.note(Set.of(), MISS);
        patience.note(Set.of("docker"), MISS.plusSeconds(1));
        patience.note(Set.of(), BOUND);

        assertThat(patience.awaits("docker", false, BOUND.plusSeconds(1))).isTrue();
    }

    @Test
    void shouldLetOnlyAnInheritedRunWaitForABackendThatThisProcessNeverSawReady() {
        patience.note(Set.of(), MISS);

        assertThat(patience.awaits("docker", true, MISS)).isTrue();
        assertThat(patience.awaits("docker", false, MISS)).isFalse();
        assertThat(patience.awaits("docker", true, BOUND)).isFalse();
    }
}
