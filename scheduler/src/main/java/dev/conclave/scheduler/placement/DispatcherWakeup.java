package dev.conclave.scheduler.placement;

import java.util.concurrent.Semaphore;

/** Tells the dispatcher that there may be something to do. */
public final class DispatcherWakeup {
    private final Semaphore signals = new Semaphore(1);

    public void signal() {
        signals.release();
    }

    public void await() {
        signals.acquireUninterruptibly();
        signals.drainPermits();
    }
}
