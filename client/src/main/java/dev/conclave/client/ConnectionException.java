package dev.conclave.client;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Objects;

/** The server could not be reached, or the connection broke. */
public final class ConnectionException extends ConclaveException {
    private static final long serialVersionUID = 1L;

    ConnectionException(URI server, IOException cause) {
        super("No answer from " + server + ": " + reason(cause), cause);
    }

    /** Whether no connection was made, so that the request certainly had no effect. */
    public boolean wasRefused() {
        return getCause() instanceof ConnectException;
    }

    @Override
    public boolean isTemporary() {
        return true;
    }

    private static String reason(IOException cause) {
        return cause instanceof UnknownHostException
                ? "unknown host"
                : Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    }
}
