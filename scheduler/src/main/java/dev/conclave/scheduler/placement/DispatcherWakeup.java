package dev.conclave.scheduler.placement;

/** Tells the dispatcher that there may be something to do. */
public final class DispatcherWakeup {
    private volatile Runnable dispatcher = () -> {};

    public void signal() {
        dispatcher.run();
    }

    /** The dispatcher depends on those who signal, so it comes later. Its first pass covers the signals until then. */
    public void passTo(Runnable wake) {
        dispatcher = wake;
    }
}
