package dev.conclave.scheduler.state;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The time of one attempt on a backend that has a price, and what the gateway has charged for it so far.
 *
 * @param charges the number of the latest charge that was counted
 */
public record BilledTime(
        String agent, int attempt, String backend, Reading reading, int charges, BigDecimal chargedUsd) {

    /**
     * What the gateway is told.
     *
     * @param usedMs the time used before {@code runningSince}
     * @param runningSince null during a pause, and after the end
     */
    public record Reading(
            int revision, long usedMs, @Nullable Instant runningSince, boolean ended) {
        Reading runningFrom(Instant time) {
            return runningSince != null ? this : new Reading(revision + 1, usedMs, time, false);
        }

        Reading pausedAt(Instant time) {
            return runningSince == null ? this : new Reading(revision + 1, usedAt(time), null, false);
        }

        Reading endedAt(Instant time) {
            return new Reading(revision + 1, usedAt(time), null, true);
        }

        private long usedAt(Instant time) {
            return usedMs
                    + (runningSince == null
                            ? 0
                            : Math.max(0, Duration.between(runningSince, time).toMillis()));
        }
    }

    static BilledTime startedAt(Instant time, String agent, int attempt, String backend) {
        return new BilledTime(agent, attempt, backend, new Reading(1, 0, time, false), 0, BigDecimal.ZERO);
    }

    boolean isOf(String otherAgent, int otherAttempt) {
        return agent.equals(otherAgent) && attempt == otherAttempt;
    }

    BilledTime with(Reading next) {
        return new BilledTime(agent, attempt, backend, next, charges, chargedUsd);
    }

    BilledTime charged(int number, BigDecimal totalUsd) {
        return new BilledTime(agent, attempt, backend, reading, number, totalUsd);
    }
}
