package dev.conclave.sandbox.supervision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.events.Attempt;
import dev.conclave.sandbox.TestTasks;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentTask;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SupervisionStepTest {
    private static final Stopwatch RUNNING = Stopwatch.startedAt(Instant.EPOCH);

    @Test
    void shouldWaitUntilTheDeadlineAndThenLetTheWorkerFlush() {
        assertThat(SupervisionStep.next(task("running"), RUNNING, null, at(599)))
                .isEqualTo(new SupervisionStep.Wait(Duration.ofSeconds(1)));
        assertThat(SupervisionStep.next(task("running"), RUNNING, null, at(600)))
                .isEqualTo(new SupervisionStep.End(ManagerOutcomes.timedOut(600), true));
    }

    @Test
    void shouldStopTheClockInAPauseEvenAcrossARestart(@TempDir Path folder) {
        var attempt = new Attempt("r", "a", 1);
        new SandboxJournal(folder, List.of())
                .write(
                        attempt,
                        new SandboxJournal.Entry("docker", "c", "hash", null, List.of(), RUNNING.pausedAt(at(100))));
        Stopwatch paused = new SandboxJournal(folder, List.of())
                .read(attempt)
                .orElseThrow()
                .stopwatch();

        assertThat(SupervisionStep.next(task("paused"), RUNNING, null, at(100))).isEqualTo(new SupervisionStep.Pause());
        assertThat(SupervisionStep.next(task("paused"), paused, null, at(5000)))
                .isInstanceOf(SupervisionStep.Wait.class);
        assertThat(SupervisionStep.next(task("running"), paused, null, at(5000)))
                .isEqualTo(new SupervisionStep.Resume());
        assertThat(SupervisionStep.next(task("running"), paused.resumedAt(at(5000)), null, at(5100)))
                .isEqualTo(new SupervisionStep.Wait(Duration.ofSeconds(400)));
    }

    @Test
    void shouldGiveTheVerdictOfAWorkerThatEndedWellTimeToArrive() {
        var well = new Sandbox.Exit(0, false, "");

        assertThat(SupervisionStep.next(
                        task("running"), RUNNING, new SupervisionStep.Ended(well, Duration.ZERO), at(601)))
                .isEqualTo(new SupervisionStep.Wait(SupervisionStep.VERDICT_PATIENCE));
        assertThat(SupervisionStep.next(
                        task("running"),
                        RUNNING,
                        new SupervisionStep.Ended(well, SupervisionStep.VERDICT_PATIENCE),
                        at(9)))
                .isEqualTo(new SupervisionStep.End(ManagerOutcomes.died(well, 256), false));
    }

    @ParameterizedTest
    @CsvSource({"cancelled, cancelled,", "revoked, failed, revoked", "budget, failed, budget"})
    void shouldReportTheReasonOfAStopAndNotTheDeathThatItCauses(String reason, String status, String kind) {
        AgentTask stopped =
                TestTasks.task("r").setDesired("stopped").setStopReason(reason).build();
        var killed = new SupervisionStep.Ended(new Sandbox.Exit(137, true, ""), Duration.ZERO);

        AgentFinished outcome =
                ((SupervisionStep.End) SupervisionStep.next(stopped, RUNNING, killed, at(700))).outcome();

        assertThat(outcome.getStatus()).isEqualTo(status);
        assertThat(outcome.getFailure() == null ? null : outcome.getFailure().getKind())
                .isEqualTo(kind);
    }

    private static AgentTask task(String desired) {
        return TestTasks.task("r").setDesired(desired).build();
    }

    private static Instant at(int seconds) {
        return Instant.ofEpochSecond(seconds);
    }
}
