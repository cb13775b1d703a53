package dev.conclave.worker.agent;

/** The agent cannot start. The message tells the user why, and what to change. */
public final class SetupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public SetupException(String message) {
        super(message);
    }
}
