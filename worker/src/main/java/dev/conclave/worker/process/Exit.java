package dev.conclave.worker.process;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * How a program ended.
 *
 * @param code null if it lingered after its result, and the worker stopped it
 * @param errors the end of its standard error
 */
public record Exit(@Nullable Integer code, String errors) {
    public boolean isClean() {
        return code == null || code == 0;
    }

    public boolean wasSignalled() {
        return code != null && code > 128;
    }

    /** Success, unless the program then exited with an error. */
    public Outcome with(Answer answer) {
        return isClean() ? new Outcome.Succeeded(answer, code) : byCode();
    }

    /** A failure that the agent explained itself. */
    public Outcome reported(FailureKind kind, String message) {
        return new Outcome.Failed(kind, message, code);
    }

    /** A failure that the agent did not explain, so that its standard error is the best clue. */
    public Outcome unexplained(FailureKind kind, String message) {
        return reported(kind, errors.isBlank() ? message : message + " Standard error ended with:\n" + errors.strip());
    }

    Outcome byCode() {
        return unexplained(FailureKind.EXIT_CODE, "The agent exited with status " + code + ".");
    }
}
