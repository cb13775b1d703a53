package dev.conclave.sandbox.supervision;

import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.Status;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Failure;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ends of an attempt that only the manager can see, each as it is reported. */
final class ManagerOutcomes {
    /** SIGKILL, SIGTERM, and what an engine notes for the containers that it finds dead. */
    private static final Set<Integer> ENDED_FROM_OUTSIDE = Set.of(137, 143, 255);

    private ManagerOutcomes() {}

    static AgentFinished stopped(@Nullable String reason) {
        return switch (Objects.requireNonNullElse(reason, Status.CANCELLED)) {
            case Status.CANCELLED ->
                AgentFinished.newBuilder().setStatus(Status.CANCELLED).build();
            case Status.BUDGET ->
                failed(FailureKind.BUDGET, "The run's budget is spent. Raise max_cost_usd to let agents go further.");
            default -> failed(FailureKind.REVOKED, "The agent's access was revoked, and it was stopped.");
        };
    }

    static AgentFinished timedOut(int seconds) {
        return failed(
                FailureKind.TIMEOUT,
                "The agent was stopped after its " + seconds + " s. Raise timeout_seconds to allow more.");
    }

    static AgentFinished lost() {
        return failed(FailureKind.LOST, "The sandbox did not survive a restart of its manager.");
    }

    /** The backend failed, before or after the start. */
    static AgentFinished broken(Throwable failure) {
        return failed(FailureKind.SANDBOX, SandboxException.reason(failure));
    }

    /** The sandbox ended, and no verdict of the worker's has ended the attempt. */
    static AgentFinished died(Sandbox.Exit exit, int memoryMb) {
        if (exit.displaced()) {
            return failed(FailureKind.LOST, exit.output());
        }
        if (exit.outOfMemory()) {
            return failed(
                    FailureKind.OUT_OF_MEMORY,
                    "The sandbox was killed at its memory limit of " + memoryMb
                            + " MiB. Raise sandbox.memory_mb in the profile.");
        }
        return failed(
                FailureKind.SANDBOX,
                "The sandbox ended with exit code " + exit.code() + " before the agent had a result."
                        + (ENDED_FROM_OUTSIDE.contains(exit.code())
                                ? " A restart of the container engine ends one so."
                                : "")
                        + (exit.output().isEmpty() ? "" : " Its last output:\n" + exit.output()));
    }

    private static AgentFinished failed(FailureKind kind, String message) {
        return AgentFinished.newBuilder()
                .setStatus(Status.FAILED)
                .setFailure(new Failure(kind.word(), message))
                .build();
    }
}
