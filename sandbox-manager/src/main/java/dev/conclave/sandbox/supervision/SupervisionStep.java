package dev.conclave.sandbox.supervision;

import dev.conclave.protocol.Status;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentTask;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What to do next with a sandbox that exists. */
sealed interface SupervisionStep {
    /** How long a worker that ended well may be ahead of the scheduler's answer to its verdict. */
    Duration VERDICT_PATIENCE = Duration.ofSeconds(5);

    /** Nothing, until something changes or that time has passed. */
    record Wait(Duration atMost) implements SupervisionStep {}

    record Pause() implements SupervisionStep {}

    record Resume() implements SupervisionStep {}

    /** Kills what still runs, and then reports. With {@code flush}, the worker may first send what it has spooled. */
    record End(AgentFinished outcome, boolean flush) implements SupervisionStep {}

    /** A sandbox's exit, and how long ago it was seen. */
    record Ended(Sandbox.Exit exit, Duration ago) {}

    /** The step that brings a sandbox closer to its task. */
    static SupervisionStep next(AgentTask task, Stopwatch stopwatch, @Nullable Ended ended, Instant now) {
        if (task.getDesired().equals(Status.STOPPED)) {
            // Only these two stops leave a grant, without which the bridge takes nothing more.
            String reason = task.getStopReason();
            boolean cancelledShell = Status.CANCELLED.equals(reason)
                    && task.getAssignment().getDriver().equals("shell");
            if (cancelledShell && ended == null && stopwatch.runningSince() == null) {
                return new Resume(); // A worker that is paused cannot hand its patch over.
            }
            return new End(ManagerOutcomes.stopped(reason), Status.BUDGET.equals(reason) || cancelledShell);
        }
        if (ended != null) {
            return ended.exit().code() == 0 && ended.ago().compareTo(VERDICT_PATIENCE) < 0
                    ? new Wait(VERDICT_PATIENCE.minus(ended.ago()))
                    : new End(
                            ManagerOutcomes.died(
                                    ended.exit(), BackendSelector.specOf(task).getMemoryMb()),
                            false);
        }
        boolean paused = stopwatch.runningSince() == null;
        if (task.getDesired().equals(Status.PAUSED)) {
            return paused ? new Wait(Duration.ofDays(1)) : new Pause();
        }
        if (paused) {
            return new Resume();
        }
        Duration left = Duration.ofSeconds(task.getTimeoutSeconds()).minus(stopwatch.used(now));
        return left.isPositive() ? new Wait(left) : new End(ManagerOutcomes.timedOut(task.getTimeoutSeconds()), true);
    }
}
