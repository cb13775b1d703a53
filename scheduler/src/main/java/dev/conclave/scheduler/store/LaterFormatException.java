package dev.conclave.scheduler.store;

/** A later release stored the run. It is not damaged, and waits for the upgrade. */
public final class LaterFormatException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    LaterFormatException(int format) {
        super("A run is stored in format " + format + ", which a later release wrote. Upgrade Conclave.");
    }
}
