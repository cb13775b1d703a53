package dev.conclave.scheduler.cluster;

import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.schemas.Heartbeat;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What this instance has heard. Times are those of hearing, by its own clock, since another node's may differ.
 *
 * @param self the key of its own heartbeats, whose return proves that the broker works and that it is caught up
 * @param hearingSince since when they have come back without a gap
 * @param echo when the last of them was sent
 */
record HeartbeatLog(String self, Map<String, Heard> heard, Instant hearingSince, Instant echo) {
    /** How long a service counts as alive after a heartbeat. */
    static final Duration LIVE = Duration.ofSeconds(10);

    /** How long a manager may be silent before its attempts are lost. */
    static final Duration SILENCE = Duration.ofSeconds(30);

    private static final Duration GAP = HeartbeatSender.INTERVAL.multipliedBy(3);

    /**
     * The last word from one instance.
     *
     * @param beat null if that word was that it has shut down
     */
    record Heard(@Nullable Heartbeat beat, Instant at) {}

    static HeartbeatLog startingAt(String self, Instant now) {
        return new HeartbeatLog(self, Map.of(), now, now);
    }

    HeartbeatLog with(String key, @Nullable Heartbeat beat, Instant now) {
        var next = new HashMap<>(heard);
        next.values().removeIf(old -> old.at().plus(SILENCE).isBefore(now));
        next.put(key, new Heard(beat, now));
        if (beat == null || !key.equals(self)) {
            return new HeartbeatLog(self, next, hearingSince, echo);
        }
        return new HeartbeatLog(self, next, hears(now) ? hearingSince : now, beat.getTime());
    }

    /** Whether its own heartbeats come back, and promptly. */
    boolean hears(Instant now) {
        return !echo.plus(GAP).isBefore(now);
    }

    /** Whether it has listened for long enough to know every live service. */
    boolean heardAll(Instant now) {
        return hears(now)
                && hearingSince.plus(HeartbeatSender.INTERVAL.multipliedBy(2)).isBefore(now);
    }

    List<Heartbeat> live(Instant now) {
        return heard.values().stream()
                .filter(last -> !last.at().plus(LIVE).isBefore(now))
                .flatMap(last -> Optional.ofNullable(last.beat()).stream())
                .sorted(Comparator.comparing(Heartbeat::getService).thenComparing(Heartbeat::getNode))
                .toList();
    }

    /** Only silence that this instance was able to hear counts, so an outage of the broker loses no attempt. */
    boolean isSilent(String key, Instant now) {
        Heard last = heard.get(key);
        Instant since = last == null || last.at().isBefore(hearingSince) ? hearingSince : last.at();
        return hears(now) && since.plus(SILENCE).isBefore(now);
    }
}
