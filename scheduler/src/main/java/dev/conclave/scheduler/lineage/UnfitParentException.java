package dev.conclave.scheduler.lineage;

/** A run cannot be gone on from in the way that was asked for. The message says what to do instead. */
public final class UnfitParentException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Reason {
        UNKNOWN,
        WRONG_STATE,
        EXPIRED
    }

    private final Reason reason;

    public UnfitParentException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
