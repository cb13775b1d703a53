package dev.conclave.sandbox.supervision;

import dev.conclave.kit.events.Attempt;
import java.util.HashSet;
import java.util.Set;

/** The attempts that may have a running sandbox. Two schedulers can pick the same free slot; one attempt then waits. */
final class Slots {
    private final int size;
    private final Runnable onRelease;
    private final Set<Attempt> holders = new HashSet<>();

    Slots(int size, Runnable onRelease) {
        this.size = size;
        this.onRelease = onRelease;
    }

    int size() {
        return size;
    }

    synchronized boolean tryTake(Attempt attempt) {
        if (holders.size() < size) {
            holders.add(attempt);
        }
        return holders.contains(attempt);
    }

    /** For a sandbox that runs already, even if there are now fewer slots. */
    synchronized void take(Attempt attempt) {
        holders.add(attempt);
    }

    void release(Attempt attempt) {
        boolean someMayWait;
        synchronized (this) {
            someMayWait = holders.size() >= size;
            holders.remove(attempt);
        }
        if (someMayWait) {
            onRelease.run();
        }
    }
}
