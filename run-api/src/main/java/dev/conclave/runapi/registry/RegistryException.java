package dev.conclave.runapi.registry;

/** A refusal with one of Confluent's error codes, whose first three digits are the HTTP status. */
final class RegistryException extends RuntimeException {
    static final int NO_SUCH_ROUTE = 404;
    static final int INCOMPATIBLE = 409;
    static final int TOO_LARGE = 413;
    static final int SUBJECT_NOT_FOUND = 40401;
    static final int VERSION_NOT_FOUND = 40402;
    static final int SCHEMA_NOT_FOUND = 40403;
    static final int NO_SUBJECT_CONFIG = 40408;
    static final int INVALID_SCHEMA = 42201;
    static final int INVALID_VERSION = 42202;
    static final int INVALID_COMPATIBILITY = 42203;
    static final int NOT_PERMITTED = 42205;

    private static final long serialVersionUID = 1L;

    private final int code;

    RegistryException(int code, String message) {
        super(message);
        this.code = code;
    }

    RegistryException(int code, String message, Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    int code() {
        return code;
    }

    int status() {
        return code < 1000 ? code : code / 100;
    }
}
