package dev.conclave.scheduler.cluster;

/** A part of the platform is away. Nothing was stored, and the same request may succeed later. */
public final class UnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnavailableException(String message) {
        super(message);
    }
}
