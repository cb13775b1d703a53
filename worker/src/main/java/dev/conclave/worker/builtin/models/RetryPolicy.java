package dev.conclave.worker.builtin.models;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.builtin.gateway.Response;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** Decides whether a refused call is made again, and when. */
final class RetryPolicy {
    private static final int MOST = 5;

    /** Together their pauses outlast a quota that is counted by the minute. */
    private static final int MOST_AT_RATE_LIMIT = 7;

    private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(2);

    private RetryPolicy() {}

    /**
     * The wait before the next try, or nothing if there is to be none.
     *
     * @param made the retries so far
     * @param chance from 0 to 1; it keeps replicas that were refused together from coming back together
     */
    static Optional<Duration> pause(Response refusal, int made, Instant now, double chance) {
        if (made >= (refusal.status() == 429 ? MOST_AT_RATE_LIMIT : MOST) || !mayPass(refusal)) {
            return Optional.empty();
        }
        Duration pause = askedFor(refusal, now)
                .orElseGet(() -> Duration.ofMillis((long) ((FIRST_PAUSE.toMillis() << made) * (1 + chance / 4))));
        return pause.compareTo(LONGEST_PAUSE) > 0 ? Optional.empty() : Optional.of(pause);
    }

    private static boolean mayPass(Response refusal) {
        int status = refusal.status();
        boolean spent = FailureKind.ofModelError(refusal.body()) == FailureKind.BUDGET
                || refusal.body().contains("insufficient_quota");
        return !spent
                && !refusal.header("x-should-retry").equals("false")
                && (status == 408 || status == 409 || status == 429 || status >= 500);
    }

    private static Optional<Duration> askedFor(Response refusal, Instant now) {
        return span(refusal.header("retry-after-ms"), 1)
                .or(() -> span(refusal.header("retry-after"), 1000))
                .or(() -> until(refusal.header("retry-after"), now));
    }

    private static Optional<Duration> span(String number, int millisEach) {
        return number.matches("[0-9]+(\\.[0-9]+)?")
                ? Optional.of(Duration.ofMillis((long) (Double.parseDouble(number) * millisEach)))
                : Optional.empty();
    }

    private static Optional<Duration> until(String date, Instant now) {
        try {
            Instant then = ZonedDateTime.parse(date, DateTimeFormatter.RFC_1123_DATE_TIME)
                    .toInstant();
            return Optional.of(then.isAfter(now) ? Duration.between(now, then) : Duration.ZERO);
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
