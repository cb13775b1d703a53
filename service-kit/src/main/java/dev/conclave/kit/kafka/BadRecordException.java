package dev.conclave.kit.kafka;

/** A record can never be used, however often it is tried. From a handler, this sends it to the dead letters. */
public final class BadRecordException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BadRecordException(String reason) {
        super(reason);
    }

    public BadRecordException(String reason, Throwable cause) {
        super(reason, cause);
    }
}
