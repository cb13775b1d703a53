package dev.conclave.worker.agent;

import dev.conclave.protocol.FailureKind;
import org.jspecify.annotations.Nullable;

/** A driver's verdict. */
public sealed interface Outcome {
    /** Absent when there was no process, or the worker had to stop it. */
    @Nullable
    Integer exitCode();

    record Succeeded(Answer answer, @Nullable Integer exitCode) implements Outcome {}

    record Failed(
            FailureKind kind, String message, @Nullable Integer exitCode) implements Outcome {}

    static Outcome failed(FailureKind kind, String message) {
        return new Failed(kind, message, null);
    }
}
