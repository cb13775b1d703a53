package dev.conclave.scheduler.effects;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.database.Database;
import dev.conclave.scheduler.placement.DispatcherWakeup;
import dev.conclave.scheduler.state.RunStateMachine;
import dev.conclave.scheduler.state.SetAsideTransition;
import dev.conclave.scheduler.store.LaterFormatException;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.scheduler.store.StepMarks;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.EmptyResultDataAccessException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Keeps one run from stopping the others. A step that throws is tried again, and so is one in which the process died;
 * after {@value #TRIES} of either the run is set aside as failed. An outage is nobody's fault, and is left to the caller.
 */
public final class StepGuard {
    private static final Logger LOG = LoggerFactory.getLogger(StepGuard.class);
    private static final int TRIES = 3;

    private final TransactionTemplate transactions;
    private final RunStore store;
    private final StepMarks marks;
    private final CommandExecutor executor;
    private final DispatcherWakeup wakeup;
    private final Clock clock;

    public StepGuard(
            Database database,
            RunStore store,
            StepMarks marks,
            CommandExecutor executor,
            DispatcherWakeup wakeup,
            Clock clock) {
        transactions =
                new TransactionTemplate(requireNonNull(database.transactions().getTransactionManager()));
        // No transaction ever holds two runs, so none can deadlock, and one run's fault undoes no other's work.
        transactions.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        this.store = store;
        this.marks = marks;
        this.executor = executor;
        this.wakeup = wakeup;
        this.clock = clock;
    }

    /** Takes the step in a transaction of its own. It says whether it has changed the run. */
    void take(String runId, BooleanSupplier step) {
        if (!marks.isInherited(runId)) {
            tryStep(runId, step);
            return;
        }
        if (marks.deathsIn(runId) >= TRIES) {
            setAside(runId, "the server died " + TRIES + " times while working on it");
        }
        Optional<Long> mark = requireNonNull(transactions.execute(_ -> marks.add(runId)));
        try {
            tryStep(runId, () -> {
                boolean changed = step.getAsBoolean();
                mark.ifPresent(marks::remove);
                // After a restart the last events come again, and pass. Only a change shows that the run is sound.
                if (changed) {
                    marks.forgetDeathsIn(runId);
                }
                return changed;
            });
        } catch (RuntimeException e) {
            transactions.executeWithoutResult(_ -> mark.ifPresent(marks::remove));
            throw e;
        }
    }

    private void tryStep(String runId, BooleanSupplier step) {
        for (int tries = 1; ; tries++) {
            try {
                var _ = transactions.execute(_ -> step.getAsBoolean());
                return;
            } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
                if (isOutage(e) || tries > TRIES) {
                    throw e;
                }
                // The step is then taken once more, on a run that has ended, which settles what it leaves.
                if (tries == TRIES) {
                    setAside(runId, "a step of it failed " + TRIES + " times");
                    LOG.atError().addKeyValue("run", runId).setCause(e).log("A step of a run keeps failing");
                }
            }
        }
    }

    private void setAside(String runId, String cause) {
        String reason = "The run was set aside, because " + cause + ". The server's log has the cause.";
        transactions.executeWithoutResult(_ -> {
            store.lock(runId).filter(run -> run.finishedAt().isEmpty()).ifPresent(run -> {
                RunStateMachine.Step step =
                        SetAsideTransition.next(run, reason, clock.instant().truncatedTo(ChronoUnit.MILLIS));
                executor.setAside(runId, step);
                store.update(runId, step.run());
                LOG.atError()
                        .addKeyValue("run", runId)
                        .addKeyValue("cause", cause)
                        .log("Set a run aside");
            });
            marks.forgetDeathsIn(runId);
        });
        wakeup.signal();
    }

    /** Whether the same step may succeed later, with no change to the run. */
    static boolean isOutage(Throwable fault) {
        return switch (fault) {
            case DataIntegrityViolationException _, EmptyResultDataAccessException _ -> false;
            case UncheckedIOException io -> !(io.getCause() instanceof NoSuchFileException);
            case DataAccessException _, TransactionException _, LaterFormatException _ -> true;
            default -> false;
        };
    }
}
