package dev.conclave.client;

import org.jspecify.annotations.Nullable;

/** A call that failed. Its message is fit to show to a person. */
public sealed class ConclaveException extends RuntimeException permits ProblemException, ConnectionException {
    private static final long serialVersionUID = 1L;

    ConclaveException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Whether the same call may succeed later, once the server or what it needs is back. */
    public boolean isTemporary() {
        return false;
    }
}
