package dev.conclave.audit.query;

import java.util.List;
import java.util.stream.Collectors;

/** A request has wrong parameters. */
public final class InvalidQueryException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What is wrong with one parameter. The message follows its name. */
    public record Fault(String field, String message) {}

    private final transient List<Fault> faults;

    InvalidQueryException(List<Fault> faults) {
        super(faults.stream()
                .map(fault -> fault.field() + " " + fault.message())
                .collect(Collectors.joining("; ")));
        this.faults = List.copyOf(faults);
    }

    public List<Fault> faults() {
        return faults;
    }
}
