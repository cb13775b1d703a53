package dev.conclave.gateway.admission;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.gateway.http.Refusal;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BodyMemoryTest {
    @Test
    void shouldHoldTwoOfTheLargestBodiesOnAHeapOf512Mib() throws Refusal {
        var memory = new BodyMemory(512L << 20, Duration.ofMillis(10));
        BodyMemory.Share first = memory.new Share();
        first.reserve(GrantHolders.MAX_REQUEST_BYTES);
        memory.new Share().reserve(GrantHolders.MAX_REQUEST_BYTES);

        assertThatThrownBy(() -> memory.new Share().reserve(2 << 20)).hasMessageContaining("busy with large requests");
        first.close();
        assertThatNoException().isThrownBy(() -> memory.new Share().reserve(GrantHolders.MAX_REQUEST_BYTES));
    }
}
