package dev.conclave.audit.evidence;

import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/** Applies {@code audit.retention_days}, if that is set: at the start and then every hour. */
public final class RetentionTimer implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionTimer.class);
    private static final Duration INTERVAL = Duration.ofHours(1);
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Retention retention;
    private final Optional<Duration> maxAge;
    private final Clock clock;
    private final Semaphore stopping = new Semaphore(0);
    private volatile @Nullable Thread sweeper;

    public RetentionTimer(Retention retention, Optional<Duration> maxAge, Clock clock) {
        this.retention = retention;
        this.maxAge = maxAge;
        this.clock = clock;
    }

    @Override
    public void start() {
        maxAge.ifPresent(
                age -> sweeper = Thread.ofVirtual().name("audit-retention").start(() -> sweepUntilStopped(age)));
    }

    @Override
    public void stop() {
        Thread running = sweeper;
        sweeper = null;
        try {
            if (running != null) {
                stopping.release();
                if (!running.join(PATIENCE)) {
                    running.interrupt();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return sweeper != null;
    }

    private void sweepUntilStopped(Duration age) {
        try {
            do {
                sweep(age);
            } while (!stopping.tryAcquire(INTERVAL.toSeconds(), TimeUnit.SECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void sweep(Duration age) {
        try {
            retention.removeBefore(clock.instant().minus(age));
        } catch (RuntimeException e) {
            if (!Thread.currentThread().isInterrupted()) {
                LOG.warn("Retention failed, and is tried again in an hour", e);
            }
        }
    }
}
