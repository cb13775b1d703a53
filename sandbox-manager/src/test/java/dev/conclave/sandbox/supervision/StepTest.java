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

class StepTest {
    private static final Stopwatch RUNNING = Stopwatch.startedAt(Instant.EPOCH);

    @Test
    void shouldWaitUntilTheDeadlineAndThenLetTheWorkerFlush() {
        assertThat(Step.next(task("running"), RUNNING, null, at(599))).isEqualTo(new Step.Wait(Duration.ofSeconds(1)));
        assertThat(Step.next(task("running"), RUNNING, null, at(600)))
                .isEqualTo(new Step.End(Outcomes.timedOut(600), true));
    }

    @Test
    void shouldStopTheClockInAPauseEvenAcrossARestart(@TempDir Path folder) {
        var attempt = new Attempt("r", "a", 1);
        new Journal(folder)
                .write(attempt, new Journal.Entry("docker", "c", "hash", null, List.of(), RUNNING.pausedAt(at(100))));
        Stopwatch paused = new Journal(folder).read(attempt).orElseThrow().stopwatch();

        assertThat(Step.next(task("paused"), RUNNING, null, at(100))).isEqualTo(new Step.Pause());
        assertThat(Step.next(task("paused"), paused, null, at(5000))).isInstanceOf(Step.Wait.class);
        assertThat(Step.next(task("running"), paused, null, at(5000))).isEqualTo(new Step.Resume());
        assertThat(Step.next(task("running"), paused.resumedAt(at(5000)), null, at(5100)))
                .isEqualTo(new Step.Wait(Duration.ofSeconds(400)));
    }

    @Test
    void shouldGiveTheVerdictOfAWorkerThatEndedWellTimeToArrive() {
        var well = new Sandbox.Exit(0, false, "");

        assertThat(Step.next(task("running"), RUNNING, new Step.Ended(well, Duration.ZERO), at(601)))
                .isEqualTo(new Step.Wait(Step.VERDICT_PATIENCE));
        assertThat(Step.next(task("running"), RUNNING, new Step.Ended(well, Step.VERDICT_PATIENCE), at(9)))
                .isEqualTo(new Step.End(Outcomes.died(well, 256), false));
    }

    @ParameterizedTest
    @CsvSource({"cancelled, cancelled,", "revoked, failed, revoked", "budget, failed, budget"})
    void shouldReportTheReasonOfAStopAndNotTheDeathThatItCauses(String reason, String status, String kind) {
        AgentTask stopped =
                TestTasks.task("r").setDesired("stopped").setStopReason(reason).build();
        var killed = new Step.Ended(new Sandbox.Exit(137, true, ""), Duration.ZERO);

        AgentFinished outcome = ((Step.End) Step.next(stopped, RUNNING, killed, at(700))).outcome();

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
