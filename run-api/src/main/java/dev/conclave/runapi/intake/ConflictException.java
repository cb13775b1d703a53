package dev.conclave.runapi.intake;

/** The id belongs to a run with other content. */
public final class ConflictException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ConflictException(String id) {
        super("The id '" + id + "' belongs to a run with other content. Give this one another id, or none.");
    }
}
