package dev.conclave.cli.process;

/** Ends a command with a message for the user and an exit status, and no stack trace. */
public final class CommandFailure extends RuntimeException {
    /** The run or the check failed. */
    public static final int FAILED = 1;
    /** Wrong usage or invalid input. */
    public static final int INVALID = 2;

    private static final long serialVersionUID = 1L;

    private final int exitStatus;

    /** The message is printed as it is, so it should say what happened and what to do next. */
    public CommandFailure(int exitStatus, String message) {
        super(message);
        this.exitStatus = exitStatus;
    }

    public int exitStatus() {
        return exitStatus;
    }
}
