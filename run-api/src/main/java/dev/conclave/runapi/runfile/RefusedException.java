package dev.conclave.runapi.runfile;

import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import java.util.List;

/** A run file will not be run. The message lists every fault. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Reason {
        INVALID,
        /** The file is valid, but asks for more than its profile gives. */
        TOO_WIDE,
        TOO_LARGE
    }

    private final Reason reason;
    private final transient List<Problem> problems;

    RefusedException(Reason reason, InvalidDocumentException cause) {
        super(cause.getMessage(), cause);
        this.reason = reason;
        this.problems = cause.problems();
    }

    public Reason reason() {
        return reason;
    }

    public List<Problem> problems() {
        return problems;
    }
}
