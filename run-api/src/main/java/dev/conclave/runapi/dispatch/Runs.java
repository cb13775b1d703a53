package dev.conclave.runapi.dispatch;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.database.Database;
import dev.conclave.runapi.metrics.RunMeters;
import dev.conclave.runapi.plan.RunPlan;
import dev.conclave.runapi.scheduling.Command;
import dev.conclave.runapi.scheduling.Input;
import dev.conclave.runapi.scheduling.Orders;
import dev.conclave.runapi.scheduling.Run;
import dev.conclave.runapi.scheduling.Scheduler;
import dev.conclave.runapi.store.RunStore;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.function.SingletonSupplier;

/** The one way in which a stored run changes. */
public final class Runs {
    private static final Logger LOG = LoggerFactory.getLogger(Runs.class);

    private record Change(Run before, Run after) {}

    private final TransactionTemplate transactions;
    private final RunStore store;
    private final Effects effects;
    private final RunMeters meters;
    private final Wakeup wakeup;
    private final Clock clock;

    public Runs(Database database, RunStore store, Effects effects, RunMeters meters, Wakeup wakeup, Clock clock) {
        transactions =
                new TransactionTemplate(requireNonNull(database.transactions().getTransactionManager()));
        // No transaction ever holds two runs, so none can deadlock, and one run's fault undoes no other's work.
        transactions.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        this.store = store;
        this.effects = effects;
        this.meters = meters;
        this.wakeup = wakeup;
        this.clock = clock;
    }

    /** Feeds the inputs to the scheduler, in one transaction. An unknown run is passed over. */
    public void apply(String runId, List<Input> inputs) {
        Optional<Change> change = requireNonNull(transactions.execute(_ ->
                store.lock(runId).map(run -> new Change(run, step(runId, run, inputs)))));
        if (change.filter(done -> !done.before().needs().equals(done.after().needs()))
                .isPresent()) {
            wakeup.signal();
        }
    }

    /** Makes the run's records on the topics those that its state calls for. An unknown run is to have none. */
    void reconcile(String runId, Set<Command.Withdrawal> onTopics) {
        transactions.executeWithoutResult(_ -> store.lock(runId)
                .ifPresentOrElse(
                        run -> perform(runId, planOf(runId), run, Orders.toMatch(run, onTopics, clock.instant())),
                        () -> {
                            LOG.warn("Withdrawing the agents of a run that the database does not have: run={}", runId);
                            onTopics.forEach(withdrawal -> effects.withdraw(runId, withdrawal));
                        }));
    }

    private Run step(String runId, Run before, List<Input> inputs) {
        Supplier<RunPlan> plan = planOf(runId);
        Run run = before;
        for (Input input : inputs) {
            Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
            Scheduler.Step step = Scheduler.next(run, input, now, requestId -> store.isSettled(runId, requestId));
            meters.onStep(runId, run, step);
            run = step.run();
            perform(runId, plan, run, step.commands());
        }
        if (!run.equals(before)) {
            store.update(runId, run);
        }
        return run;
    }

    private void perform(String runId, Supplier<RunPlan> plan, Run run, List<Command> commands) {
        commands.forEach(command -> effects.perform(runId, plan, run, command));
    }

    private Supplier<RunPlan> planOf(String runId) {
        return SingletonSupplier.of(() -> store.plan(runId))::obtain;
    }
}
