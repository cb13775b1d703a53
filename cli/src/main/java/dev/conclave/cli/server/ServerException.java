package dev.conclave.cli.server;

/** The local server could not be started, reached or stopped. */
public final class ServerException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean invalidConfiguration;

    ServerException(String message, boolean invalidConfiguration) {
        super(message);
        this.invalidConfiguration = invalidConfiguration;
    }

    ServerException(String message) {
        this(message, false);
    }

    ServerException(String message, Exception cause) {
        super(message + " (" + cause + ")", cause);
        this.invalidConfiguration = false;
    }

    /** Whether the server refused its configuration. */
    public boolean isInvalidConfiguration() {
        return invalidConfiguration;
    }
}
