package dev.conclave.runapi.dispatch;

import java.util.concurrent.Semaphore;

/** Tells the dispatcher that there may be something to do. */
public final class Wakeup {
    private final Semaphore signals = new Semaphore(1);

    public void signal() {
        signals.release();
    }

    void await() {
        signals.acquireUninterruptibly();
        signals.drainPermits();
    }
}
