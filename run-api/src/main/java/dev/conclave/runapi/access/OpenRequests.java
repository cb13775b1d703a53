package dev.conclave.runapi.access;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The requests and connections that callers hold open. Each second it ends those whose token has expired, or has been
 * revoked on any instance.
 */
public final class OpenRequests implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OpenRequests.class);

    private final TokenStore tokens;
    private final Clock clock;
    private final Set<Watch> open = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService rounds = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("open-calls").factory());
    private volatile long lastClosedNanos = System.nanoTime();

    OpenRequests(TokenStore tokens, Clock clock) {
        this.tokens = tokens;
        this.clock = clock;
        var _ = rounds.scheduleWithFixedDelay(this::endLapsed, 1, 1, TimeUnit.SECONDS);
    }

    /**
     * Every request is watched already, and ended by an interrupt. This is for what an interrupt may not reach.
     *
     * @param ending closed if the caller's token lapses, perhaps more than once, and never after the watch is closed. It
     *     must not block
     */
    public Watch watch(Caller caller, AutoCloseable ending) {
        var watch = new Watch(caller, ending);
        open.add(watch);
        return watch;
    }

    /** The time since a call was last open. */
    public Duration quietFor() {
        return open.isEmpty() ? Duration.ofNanos(System.nanoTime() - lastClosedNanos) : Duration.ZERO;
    }

    @Override
    public void close() {
        rounds.shutdownNow();
    }

    private void endLapsed() {
        Instant now = clock.instant();
        endEach(caller -> caller.hasExpiredBy(now));
        Set<String> ids = open.stream()
                .map(watch -> watch.caller)
                .filter(caller -> !caller.equals(Caller.ADMIN))
                .map(Caller::id)
                .collect(Collectors.toSet());
        try {
            Set<String> revoked = ids.isEmpty() ? Set.of() : tokens.revokedAmong(ids);
            endEach(caller -> revoked.contains(caller.id()));
        } catch (RuntimeException e) {
            LOG.debug("Could not look for revoked tokens; the next round will", e);
        }
    }

    private void endEach(Predicate<Caller> lapsed) {
        open.stream().filter(watch -> lapsed.test(watch.caller)).forEach(Watch::end);
    }

    /** One open call. Close it when the call is over. */
    public final class Watch implements AutoCloseable {
        private final Caller caller;
        private final AutoCloseable ending;

        private Watch(Caller caller, AutoCloseable ending) {
            this.caller = caller;
            this.ending = ending;
        }

        @Override
        public synchronized void close() {
            lastClosedNanos = System.nanoTime();
            open.remove(this);
        }

        private synchronized void end() {
            try {
                if (open.contains(this)) {
                    ending.close();
                }
            } catch (Exception e) {
                LOG.atWarn()
                        .addKeyValue("caller", caller.id())
                        .setCause(e)
                        .log("Could not end a call whose token has lapsed");
            }
        }
    }
}
