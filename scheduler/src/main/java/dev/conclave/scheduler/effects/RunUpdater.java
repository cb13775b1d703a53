package dev.conclave.scheduler.effects;

import dev.conclave.scheduler.metrics.RunMetrics;
import dev.conclave.scheduler.placement.DispatcherWakeup;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.state.Command;
import dev.conclave.scheduler.state.DesiredRecords;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.state.RunStateMachine;
import dev.conclave.scheduler.store.RunStore;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.function.SingletonSupplier;

/** The one way in which a stored run changes. */
public final class RunUpdater {
    private static final Logger LOG = LoggerFactory.getLogger(RunUpdater.class);

    private final StepGuard guard;
    private final RunStore store;
    private final CommandExecutor executor;
    private final RunMetrics meters;
    private final DispatcherWakeup wakeup;
    private final Clock clock;

    public RunUpdater(
            StepGuard guard,
            RunStore store,
            CommandExecutor executor,
            RunMetrics meters,
            DispatcherWakeup wakeup,
            Clock clock) {
        this.guard = guard;
        this.store = store;
        this.executor = executor;
        this.meters = meters;
        this.wakeup = wakeup;
        this.clock = clock;
    }

    /** Feeds the inputs to the scheduler, in one transaction. An unknown run is passed over. */
    public void apply(String runId, List<Input> inputs) {
        var needsChanged = new AtomicBoolean();
        guard.take(
                runId,
                () -> store.lock(runId)
                        .map(before -> {
                            RunState after = step(runId, before, inputs);
                            needsChanged.set(!after.needs().equals(before.needs()));
                            return !after.equals(before);
                        })
                        .orElse(false));
        if (needsChanged.get()) {
            wakeup.signal();
        }
    }

    /** Makes the run's records on the topics those that its state calls for. An unknown run is to have none. */
    public void reconcile(String runId, Set<Command.Withdrawal> onTopics) {
        guard.take(runId, () -> {
            store.lock(runId)
                    .ifPresentOrElse(
                            run -> perform(
                                    runId, planOf(runId), run, DesiredRecords.toMatch(run, onTopics, clock.instant())),
                            () -> {
                                LOG.atWarn()
                                        .addKeyValue("run", runId)
                                        .log("Withdrawing the agents of a run that the database does not have");
                                onTopics.forEach(withdrawal -> executor.withdraw(runId, withdrawal));
                            });
            return false;
        });
    }

    private RunState step(String runId, RunState before, List<Input> inputs) {
        Supplier<RunPlan> plan = planOf(runId);
        RunState run = before;
        for (Input input : inputs) {
            Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
            RunStateMachine.Step step =
                    RunStateMachine.next(run, input, now, requestId -> store.isSettled(runId, requestId));
            meters.onStep(runId, run, step);
            run = step.run();
            perform(runId, plan, run, step.commands());
        }
        if (!run.equals(before)) {
            store.update(runId, run);
        }
        return run;
    }

    private void perform(String runId, Supplier<RunPlan> plan, RunState run, List<Command> commands) {
        commands.forEach(command -> executor.perform(runId, plan, run, command));
    }

    private Supplier<RunPlan> planOf(String runId) {
        return SingletonSupplier.of(() -> store.plan(runId))::obtain;
    }
}
