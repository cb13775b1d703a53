package dev.conclave.sandbox.supervision;

import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Failure;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ends of an attempt that only the manager can see, each as it is reported. */
final class Outcomes {
    /** SIGKILL, SIGTERM, and what an engine notes for the containers that it finds dead. */
    private static final Set<Integer> ENDED_FROM_OUTSIDE = Set.of(137, 143, 255);

    private Outcomes() {}

    static AgentFinished stopped(@Nullable String reason) {
        return switch (Objects.requireNonNullElse(reason, "cancelled")) {
            case "cancelled" ->
                AgentFinished.newBuilder().setStatus("cancelled").build();
            case "budget" ->
                failed("budget", "The run's budget is spent. Raise max_cost_usd to let agents go further.");
            default -> failed("revoked", "The agent's access was revoked, and it was stopped.");
        };
    }

    static AgentFinished timedOut(int seconds) {
        return failed(
                "timeout", "The agent was stopped after its " + seconds + " s. Raise timeout_seconds to allow more.");
    }

    static AgentFinished lost() {
        return failed("lost", "The sandbox did not survive a restart of its manager.");
    }

    /** The backend failed, before or after the start. */
    static AgentFinished broken(Throwable failure) {
        return failed("sandbox", SandboxException.reason(failure));
    }

    /** The sandbox ended, and no verdict of the worker's has ended the attempt. */
    static AgentFinished died(Sandbox.Exit exit, int memoryMb) {
        if (exit.outOfMemory()) {
            return failed(
                    "out_of_memory",
                    "The sandbox was killed at its memory limit of " + memoryMb
                            + " MiB. Raise sandbox.memory_mb in the profile.");
        }
        return failed(
                "sandbox",
                "The sandbox ended with exit code " + exit.code() + " before the agent had a result."
                        + (ENDED_FROM_OUTSIDE.contains(exit.code())
                                ? " A restart of the container engine ends one so."
                                : "")
                        + (exit.output().isEmpty() ? "" : " Its last output:\n" + exit.output()));
    }

    private static AgentFinished failed(String kind, String message) {
        return AgentFinished.newBuilder()
                .setStatus("failed")
                .setFailure(new Failure(kind, message))
                .build();
    }
}
