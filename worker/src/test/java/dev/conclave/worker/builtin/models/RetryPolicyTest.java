package dev.conclave.worker.builtin.models;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.builtin.gateway.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            529 | x              | x                             | 0 | 500
            503 | x              | x                             | 4 | 8000
            503 | x              | x                             | 5 |
            429 | x              | x                             | 6 | 32000
            429 | x              | x                             | 7 |
            429 | retry-after    | 7                             | 0 | 7000
            429 | retry-after    | 0.25                          | 0 | 250
            429 | retry-after-ms | 40                            | 3 | 40
            429 | retry-after    | Thu, 01 Jan 2026 00:00:30 GMT | 0 | 30000
            429 | retry-after    | Wed, 31 Dec 2025 00:00:00 GMT | 0 | 0
            429 | retry-after    | soon                          | 1 | 1000
            429 | retry-after    | 120                           | 0 | 120000
            429 | retry-after    | 121                           | 0 |
            500 | x-should-retry | false                         | 0 |
            404 | retry-after    | 1                             | 0 |
            """)
    void shouldWaitAsLongAsTheProviderAsksWithinABound(int status, String header, String value, int made, Long millis) {
        Optional<Duration> pause = RetryPolicy.pause(new Response(status, Map.of(header, value), ""), made, NOW, 0);

        assertThat(pause.map(Duration::toMillis)).isEqualTo(Optional.ofNullable(millis));
    }
}
