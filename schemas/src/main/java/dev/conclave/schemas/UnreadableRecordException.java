package dev.conclave.schemas;

import org.jspecify.annotations.Nullable;

/** The bytes are not a record of the expected kind, and trying again will not help. */
public final class UnreadableRecordException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnreadableRecordException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
