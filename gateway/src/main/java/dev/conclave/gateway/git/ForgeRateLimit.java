package dev.conclave.gateway.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.protocol.Denial;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Tells a forge's rate limit from a refused credential. GitHub answers both with 403, and a GraphQL request past its
 * limit with 200.
 */
final class ForgeRateLimit {
    /** What GitHub advises where it names no time. */
    private static final long USUAL_SECONDS = 60;

    private ForgeRateLimit() {}

    /** The refusal to pass on, if that is why the request failed. It reads the body of a 403. */
    static Optional<Refusal> in(UpstreamReply reply, Instant now) throws IOException {
        return in(reply, reply.status() == 403 ? new String(reply.decodedBody().readNBytes(4096), UTF_8) : "", now);
    }

    /** The same for a reply that gives that message as its fault. */
    static Optional<Refusal> in(UpstreamReply reply, String message, Instant now) {
        String retryAfter = reply.header("Retry-After");
        String reset = reply.header("X-RateLimit-Reset");
        boolean spent = reply.header("X-RateLimit-Remaining").equals("0");
        if (reply.status() != 429
                && !(reply.status() == 403 && (spent || !retryAfter.isEmpty()))
                && !message.matches("(?is).*rate limit.*")) {
            return Optional.empty();
        }
        long seconds = USUAL_SECONDS;
        if (retryAfter.matches("[0-9]{1,9}")) {
            seconds = Long.parseLong(retryAfter);
        } else if (spent && reset.matches("[0-9]{1,12}")) {
            seconds = Math.max(1, Long.parseLong(reset) - now.getEpochSecond());
        }
        return Optional.of(new Refusal(
                429,
                Denial.RATE_LIMIT,
                "The forge's rate limit is reached. Try again in " + seconds + " s.",
                Duration.ofSeconds(seconds)));
    }
}
