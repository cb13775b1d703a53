package dev.conclave.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateBucketTest {
    @Test
    void shouldAllowABurstAndThenTheRate() {
        long start = Long.MAX_VALUE - 5;
        var bucket = new RateBucket(200, 2000, start);

        assertThat(taken(bucket, start)).isEqualTo(2000);
        assertThat(taken(bucket, start + 4_999_999)).isZero();
        assertThat(taken(bucket, start + Duration.ofSeconds(1).toNanos())).isEqualTo(200);
        assertThat(taken(bucket, start + Duration.ofHours(1).toNanos())).isEqualTo(2000);
    }

    private static long taken(RateBucket bucket, long now) {
        return IntStream.range(0, 3000).filter(_ -> bucket.take(now)).count();
    }
}
