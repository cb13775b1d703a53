package dev.conclave.audit.evidence;

import dev.conclave.kit.loop.BackgroundLoop;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies {@code audit.retention_days}, if that is set: at the start and then every hour. */
public final class RetentionTimer extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionTimer.class);

    private final Retention retention;
    private final Optional<Duration> maxAge;
    private final Clock clock;

    public RetentionTimer(Retention retention, Optional<Duration> maxAge, Clock clock) {
        super("audit-retention", Duration.ofHours(1), Duration.ofSeconds(1));
        this.retention = retention;
        this.maxAge = maxAge;
        this.clock = clock;
    }

    @Override
    protected void pass() {
        maxAge.ifPresent(age -> retention.removeBefore(clock.instant().minus(age)));
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.warn("Retention failed, and is tried again in an hour", cause);
    }
}
