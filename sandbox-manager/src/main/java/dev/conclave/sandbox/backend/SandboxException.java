package dev.conclave.sandbox.backend;

/** A backend could not do what was asked. The message is for the user: what happened, and what to do. */
public final class SandboxException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public SandboxException(String message) {
        super(message);
    }

    public SandboxException(String message, Throwable cause) {
        super(message, cause);
    }

    /** The words in a failure that a user can act on. */
    public static String reason(Throwable failure) {
        Throwable cause = failure.getCause();
        if (!(failure instanceof SandboxException) && cause != null) {
            return reason(cause);
        }
        String message = failure.getMessage();
        return message == null ? failure.toString() : message.strip();
    }
}
