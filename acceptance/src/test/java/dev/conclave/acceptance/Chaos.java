package dev.conclave.acceptance;

import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.TestInfo;

/**
 * Chooses the moments of one test's faults. The slow tier sets {@code CONCLAVE_CHAOS} to a seed; without it, the
 * seed is fixed and outages are short.
 */
final class Chaos {
    private static final String VARIABLE = "CONCLAVE_CHAOS";

    private static final Optional<String> SETTING =
            Optional.ofNullable(System.getenv(VARIABLE)).filter(text -> !text.isEmpty());
    private static final long SEED = SETTING.map(Long::parseLong).orElse(1L);

    final Random random;

    /** Each test has its own sequence, so it meets the same moments when it is run alone. */
    Chaos(TestInfo test) {
        random = new Random(SEED ^ test.getDisplayName().hashCode());
        if (isFull()) {
            System.err.println("To repeat " + test.getDisplayName() + ": make chaos SEED=" + SEED);
        }
    }

    static boolean isFull() {
        return SETTING.isPresent();
    }

    /** For what takes a time-out of the product's, while parts of it may still refuse to answer. */
    static ConditionFactory eventually() {
        return Waiting.patiently()
                .pollInterval(Duration.ofMillis(250))
                .atMost(Duration.ofMinutes(2))
                .ignoreExceptions();
    }

    /** Returns at some moment of the next two seconds, which is about the life of a short run. */
    void awaitMoment() throws InterruptedException {
        Thread.sleep(random.nextInt(2000));
    }
}
