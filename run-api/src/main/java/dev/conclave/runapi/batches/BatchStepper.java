package dev.conclave.runapi.batches;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Status;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.access.TokenService;
import dev.conclave.runapi.intake.ForbiddenProfileException;
import dev.conclave.runapi.intake.OverLimitException;
import dev.conclave.runapi.runfile.RefusedException;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.lineage.UnfitParentException;
import dev.conclave.scheduler.notifications.WebhookQueue;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.state.RunPhase;
import dev.conclave.scheduler.store.StoredRun;
import dev.conclave.scheduler.votes.VoteHistory;
import dev.conclave.schemas.RunResult;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.node.ObjectNode;

/**
 * Moves one batch on: counts the runs that have ended, starts the next, and ends the batch. A run is committed together
 * with its task's row, so no crash repeats a task or loses one.
 */
final class BatchStepper {
    /**
     * {@code conclave stop} cancels every run, and the batch must not answer with new ones. So a run that someone else
     * cancels holds the batch for this long. If the server has started anew by then, its task runs again.
     */
    static final Duration HOLD_AFTER_CANCEL = Duration.ofSeconds(45);

    private static final String SPENT = "The batch's budget cannot pay for another run. Resume it with a higher one.";

    private final TransactionTemplate transactions;
    private final BatchStore store;
    private final ScoreStore scores;
    private final BatchIntake intake;
    private final RunService runs;
    private final TokenService tokens;
    private final VoteHistory votes;
    private final WebhookQueue webhooks;
    private final Clock clock;
    private final Instant serverStart;

    BatchStepper(
            Database database,
            BatchStore store,
            ScoreStore scores,
            BatchIntake intake,
            RunService runs,
            TokenService tokens,
            VoteHistory votes,
            WebhookQueue webhooks,
            Clock clock) {
        this.transactions = database.transactions();
        this.store = store;
        this.scores = scores;
        this.intake = intake;
        this.runs = runs;
        this.tokens = tokens;
        this.votes = votes;
        this.webhooks = webhooks;
        this.clock = clock;
        serverStart = clock.instant();
    }

    /** Gives the ids of its runs that are then under way. */
    List<String> step(String id) {
        boolean held = requireNonNull(transactions.execute(_ -> settleEnded(store.lock(id))));
        try {
            boolean startsMore = !held;
            while (startsMore) {
                startsMore = requireNonNull(transactions.execute(_ -> startNext(store.lock(id))));
            }
        } catch (OverLimitException e) {
            if (e.limit() == OverLimitException.Limit.BUDGET) {
                store.stop(id, String.valueOf(e.getMessage()));
            }
        } catch (RefusedException | ForbiddenProfileException | UnfitParentException e) {
            store.stop(id, "A run was refused. " + Texts.shorten(String.valueOf(e.getMessage()), 1000));
        }
        Batch batch = requireNonNull(transactions.execute(_ -> endIfDone(store.lock(id))));
        List<String> going = store.started(id).stream()
                .map(BatchStore.Started::runId)
                .filter(runId -> runs.find(runId)
                        .filter(run -> run.state().finishedAt().isEmpty())
                        .isPresent())
                .toList();
        String actor = batch.cancelledBy();
        if (actor != null) {
            going.forEach(runId -> runs.apply(runId, new Input.Cancel(actor)));
        }
        return going;
    }

    /** True if a run that someone else has cancelled holds the batch. */
    private boolean settleEnded(Batch batch) {
        boolean held = false;
        for (BatchStore.Started task : store.started(batch.id())) {
            StoredRun run = runs.find(task.runId()).orElse(null);
            if (run == null) {
                // It was erased before it was counted, so the most that it can have cost is assumed.
                store.settle(
                        batch.id(),
                        task.position(),
                        Status.FAILED,
                        requireNonNullElse(task.heldUsd(), BigDecimal.ZERO));
            } else if (batch.cancelledBy() == null && isJustCancelled(run)) {
                held = true;
            } else if (run.state().finishedAt().isPresent()) {
                settle(batch, task, runs.report(run));
            }
        }
        return held;
    }

    private boolean isJustCancelled(StoredRun run) {
        return switch (run.state().phase()) {
            case RunPhase.Cancelling _ -> true;
            case RunPhase.Settling settling -> settling.status().equals(Status.CANCELLED);
            case RunPhase.Ended ended ->
                ended.status().equals(Status.CANCELLED)
                        && !ended.at().isBefore(serverStart)
                        && clock.instant().isBefore(ended.at().plus(HOLD_AFTER_CANCEL));
            default -> false;
        };
    }

    private void settle(Batch batch, BatchStore.Started task, RunResult run) {
        BigDecimal held = task.heldUsd();
        BigDecimal reported = new BigDecimal(run.getCostUsd());
        BigDecimal cost = run.getCostComplete() || held == null ? reported : reported.max(held);
        BigDecimal own = batch.runCostUsd();
        boolean starved = held != null
                && (own == null || held.compareTo(own) < 0)
                && Stream.concat(run.getAgents().stream(), run.getSynthesisAgents().stream())
                        .anyMatch(TaskScore::ranOutOfMoney);
        String status = run.getStatus();
        if (status.equals(Status.CANCELLED)) {
            status = run.getFinishedAt().isBefore(serverStart) ? Batch.PENDING : Status.CANCELLED;
        } else if (starved && status.equals(Status.FAILED)) {
            status = Batch.PENDING;
            if (task.holdsRest()) {
                store.stop(batch.id(), SPENT);
            } else {
                store.goOneAtATime(batch.id());
            }
        } else {
            List<TaskScore> scored = TaskScore.of(run, task.expected(), starved);
            scores.add(batch.id(), task.position(), scored);
            var labels = new HashMap<String, Boolean>();
            scored.stream()
                    .filter(score -> score.side() != null && score.passed() != null)
                    .forEach(score -> labels.put(score.agent(), score.passed()));
            if (!labels.isEmpty()) {
                votes.label(run.getId(), labels);
            }
        }
        store.settle(batch.id(), task.position(), status, cost);
    }

    private boolean startNext(Batch batch) {
        List<Integer> pending = store.pendingPositions(batch.id(), batch.maxConcurrent());
        if (batch.hasEnded() || batch.endingAs() != null || pending.isEmpty()) {
            return false;
        }
        if (!stillHasAccess(batch.owner())) {
            store.stop(batch.id(), "The token that started the batch was revoked, or has expired.");
            return false;
        }
        List<BigDecimal> held = store.started(batch.id()).stream()
                .map(task -> requireNonNullElse(task.heldUsd(), BigDecimal.ZERO))
                .toList();
        BudgetShare share = BudgetShare.of(batch, held, pending.size());
        if (share instanceof BudgetShare.Granted granted) {
            String runId = intake.startRun(batch, store.task(batch.id(), pending.getFirst()), granted.usd());
            store.start(batch.id(), pending.getFirst(), runId, granted);
        } else if (share instanceof BudgetShare.Spent) {
            store.stop(batch.id(), SPENT);
        }
        return share instanceof BudgetShare.Granted;
    }

    /** A JWT lasts minutes and cannot be asked about, so a batch outlives it. Only its id has a '#'. */
    private boolean stillHasAccess(Caller owner) {
        return owner.id().contains("#")
                || tokens.holderOf(owner.id().split("\\.", 2)[0])
                        .map(Caller::id)
                        .equals(Optional.of(owner.id()));
    }

    private Batch endIfDone(Batch batch) {
        String endingAs = batch.endingAs();
        if (!batch.hasEnded()
                && store.started(batch.id()).isEmpty()
                && (endingAs != null || store.pendingPositions(batch.id(), 1).isEmpty())) {
            Map<String, Integer> counts = store.counts(batch.id());
            boolean isUnfinished = counts.containsKey(Batch.PENDING) || counts.containsKey(Status.CANCELLED);
            String finished = counts.containsKey(Status.FAILED) ? Status.FAILED : Status.SUCCEEDED;
            String status = isUnfinished ? requireNonNullElse(endingAs, Status.CANCELLED) : finished;
            Instant now = clock.instant();
            store.end(batch.id(), status, now);
            ObjectNode data = Json.MAPPER
                    .createObjectNode()
                    .put("batch_id", batch.id())
                    .put("status", status)
                    .put("cost_usd", batch.spentUsd())
                    .putPOJO("tasks", counts);
            webhooks.add(store.webhooks(batch.id()), WebhookQueue.BATCH_FINISHED, batch.id() + "/" + now, null, data);
        }
        return batch;
    }
}
