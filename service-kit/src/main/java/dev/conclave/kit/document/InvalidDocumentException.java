package dev.conclave.kit.document;

import java.util.List;
import java.util.stream.Collectors;

/** A document has faults. The message lists them all, one on each line. */
public final class InvalidDocumentException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient List<Problem> problems;

    public InvalidDocumentException(List<Problem> problems) {
        super(problems.stream().map(Problem::toString).collect(Collectors.joining("\n")));
        this.problems = List.copyOf(problems);
    }

    public InvalidDocumentException(String source, int line, String message) {
        this(List.of(new Problem(source, line, "", message)));
    }

    public List<Problem> problems() {
        return problems;
    }
}
