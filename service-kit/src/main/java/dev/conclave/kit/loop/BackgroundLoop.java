package dev.conclave.kit.loop;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/**
 * A thread that makes one pass at its start, whenever it is woken, and at the latest after an interval. Wake-ups during
 * a pass lead to one more pass. An exception fails only its pass; an {@link Error} ends the thread, and with it the
 * liveness of the process.
 *
 * <p>Make it a bean. Spring then starts it before the listeners and stops it after them, and health and metrics find it.
 */
public abstract class BackgroundLoop implements SmartLifecycle, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundLoop.class);
    private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(1);

    private final String name;
    private final Duration interval;
    private final Duration stopTimeout;
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile @Nullable Thread thread;
    private final AtomicInteger failures = new AtomicInteger();

    /** Stopping waits for {@code stopTimeout}, and then interrupts the pass that is under way. */
    protected BackgroundLoop(String name, Duration interval, Duration stopTimeout) {
        this.name = name;
        this.interval = interval;
        this.stopTimeout = stopTimeout;
    }

    protected abstract void pass() throws Exception;

    /** Logs the first, second, fourth and so on of the passes that fail in a row. */
    protected abstract void warn(Exception cause, int inARow);

    /** What the loop's thread does before it ends. */
    protected void lastPass() {}

    /** What the stopping thread does to end a pass that an interrupt would not end. */
    protected void onStop() {}

    /** Lets a pass that lasts long say that the failures before it are over. */
    protected final void recovered() {
        failures.set(0);
    }

    public final String name() {
        return name;
    }

    public final void wake() {
        wakeUps.release();
    }

    public final boolean isAlive() {
        Thread running = thread;
        return running != null && running.isAlive();
    }

    /** Whether the last pass failed, as it does while a server that it needs is away. */
    public final boolean isFailing() {
        return failures.get() > 0;
    }

    @Override
    public final void start() {
        Thread fresh = Thread.ofPlatform().daemon().name(name).unstarted(this::passUntilStopped);
        thread = fresh;
        fresh.start();
    }

    @Override
    public final boolean isRunning() {
        return thread != null;
    }

    @Override
    public int getPhase() {
        return 0;
    }

    @Override
    public void stop() {
        close();
    }

    @Override
    public final void close() {
        Thread running = thread;
        thread = null;
        wake();
        onStop();
        try {
            if (running != null && !running.join(stopTimeout)) {
                running.interrupt();
                running.join(AFTER_INTERRUPT);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void passUntilStopped() {
        while (isRunning()) {
            try {
                pass();
                recovered();
            } catch (Exception e) {
                if (isRunning() && Integer.bitCount(failures.incrementAndGet()) == 1) {
                    warn(e, failures.get());
                }
            }
            awaitWakeUp();
        }
        try {
            lastPass();
        } catch (RuntimeException e) {
            LOG.atDebug().addKeyValue("loop", name).setCause(e).log("The last pass failed");
        }
    }

    private void awaitWakeUp() {
        try {
            boolean _ = wakeUps.tryAcquire(isRunning() ? interval.toMillis() : 0, TimeUnit.MILLISECONDS);
            wakeUps.drainPermits();
        } catch (InterruptedException stopped) {
            // The flag is now clear, so the last pass can use sockets and locks.
        }
    }
}
