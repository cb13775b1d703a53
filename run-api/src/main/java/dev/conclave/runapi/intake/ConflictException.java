package dev.conclave.runapi.intake;

/** The id is taken. A runner is not told by what, or it could test guesses at what another has asked. */
public final class ConflictException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ConflictException(String id) {
        super("The id '" + id
                + "' belongs to a run with other content, or to someone else. Give this one another id, or none.");
    }
}
