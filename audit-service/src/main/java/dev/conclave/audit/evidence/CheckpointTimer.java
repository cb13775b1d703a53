package dev.conclave.audit.evidence;

import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/** Has new rows signed within a second, and at once when a run ends or the service stops. It is idle otherwise. */
public final class CheckpointTimer implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointTimer.class);
    private static final Duration DELAY = Duration.ofSeconds(1);
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final CheckpointSigner checkpoints;
    /** Starts with a permit, for what an instance left unsigned when it died. */
    private final Semaphore unsigned = new Semaphore(1);

    private final Semaphore urgent = new Semaphore(0);
    private volatile @Nullable Thread signer;

    public CheckpointTimer(CheckpointSigner checkpoints) {
        this.checkpoints = checkpoints;
    }

    public void stored(List<Event> events) {
        if (events.stream().anyMatch(event -> event.getType().equals(EventTypes.RUN_FINISHED))) {
            urgent.release();
        }
        unsigned.release();
    }

    @Override
    public void start() {
        Thread thread = Thread.ofPlatform().daemon().name("audit-checkpoints").unstarted(this::signUntilStopped);
        signer = thread;
        thread.start();
    }

    @Override
    public void stop() {
        Thread running = signer;
        signer = null;
        urgent.release();
        unsigned.release();
        try {
            if (running != null && !running.join(PATIENCE)) {
                running.interrupt();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return signer != null;
    }

    /** So that it stops after the listener that stores rows. */
    @Override
    public int getPhase() {
        return 0;
    }

    private void signUntilStopped() {
        int failures = 0;
        boolean last = false;
        while (!last) {
            try {
                if (isRunning()) {
                    unsigned.acquire();
                    boolean _ = urgent.tryAcquire(DELAY.toMillis(), TimeUnit.MILLISECONDS);
                }
                unsigned.drainPermits();
                urgent.drainPermits();
                last = !isRunning();
                checkpoints.catchUp();
                failures = 0;
            } catch (InterruptedException stopped) {
                return;
            } catch (RuntimeException e) {
                if (Integer.bitCount(++failures) == 1) {
                    LOG.atWarn()
                            .addKeyValue("attempt", failures)
                            .addKeyValue("cause", e.toString())
                            .log("Could not sign a checkpoint");
                }
                unsigned.release();
            }
        }
    }
}
