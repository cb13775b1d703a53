package dev.conclave.scheduler;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.scheduler.dispatch.Dispatcher;
import dev.conclave.scheduler.effects.CommandExecutor;
import dev.conclave.scheduler.effects.RunUpdater;
import dev.conclave.scheduler.lineage.ParentRun;
import dev.conclave.scheduler.placement.DispatcherWakeup;
import dev.conclave.scheduler.plan.Inheritance;
import dev.conclave.scheduler.plan.ParentLink;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.results.RunResults;
import dev.conclave.scheduler.state.HostQuestion;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.store.OutcomeStore;
import dev.conclave.scheduler.store.RunEndListener;
import dev.conclave.scheduler.store.RunFilter;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.scheduler.store.RunSubmission;
import dev.conclave.scheduler.store.StoredRun;
import dev.conclave.scheduler.votes.VoteHistory;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.RunAccepted;
import dev.conclave.schemas.RunRejected;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.SynthesisCompleted;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The way into the scheduler: submit a run, change it, and find it or wait for it. */
public final class RunService {
    /**
     * A request for a run.
     *
     * @param contentSha256 tells a request that was sent twice from another with the same id
     */
    public record Request(String id, String contentSha256, String startedBy, String owner) {}

    /** What came of a request. Unless it was accepted, nothing has changed. */
    public enum Admission {
        ACCEPTED,
        ID_TAKEN,
        QUEUE_FULL
    }

    private final Database database;
    private final RunStore store;
    private final OutcomeStore outcomes;
    private final VoteHistory votes;
    private final RunUpdater updater;
    private final CommandExecutor executor;
    private final RunResults results;
    private final RunEndListener endListener;
    private final Outbox outbox;
    private final EventFactory events;
    private final DispatcherWakeup wakeup;

    RunService(
            Database database,
            RunStore store,
            OutcomeStore outcomes,
            VoteHistory votes,
            RunUpdater updater,
            CommandExecutor executor,
            RunResults results,
            RunEndListener endListener,
            Outbox outbox,
            EventFactory events,
            DispatcherWakeup wakeup) {
        this.database = database;
        this.store = store;
        this.outcomes = outcomes;
        this.votes = votes;
        this.updater = updater;
        this.executor = executor;
        this.results = results;
        this.endListener = endListener;
        this.outbox = outbox;
        this.events = events;
        this.wakeup = wakeup;
    }

    /**
     * Commits a run together with its first event. {@link Dispatcher} then gives its agents their slots.
     *
     * @param runFile the text that the plan was made from, for the audit trail
     * @param maxQueued the most runs that its profile may have queued, this one included
     */
    public Admission submit(Request request, RunPlan plan, String runFile, OptionalInt maxQueued) {
        Optional<ParentLink> parent = Optional.ofNullable(plan.inheritance()).map(Inheritance::link);
        Event event = events.ofRun(request.id(), EventTypes.RUN_ACCEPTED, "");
        event.setRunAccepted(RunAccepted.newBuilder()
                .setStartedBy(request.startedBy())
                .setOwner(request.owner())
                .setProfile(plan.access().profile())
                .setRunFile(runFile)
                .setParent(parent.map(ParentLink::run).orElse(null))
                .setAgents(plan.agentNames())
                .setMetadata(plan.metadata())
                .build());
        var submission = new RunSubmission(
                request.id(),
                request.startedBy(),
                request.owner(),
                plan.access().profile(),
                plan.task(),
                plan.metadata(),
                event.getTime());
        return database.transactions().execute(_ -> {
            if (maxQueued.isPresent() && store.lockQueue(plan.access().profile()) >= maxQueued.getAsInt()) {
                return Admission.QUEUE_FULL;
            }
            boolean isNew = insert(submission, request, RunState.accepted(plan), () -> {
                store.insertPlan(request.id(), withLearntWeights(plan));
                outbox.add(event);
                parent.ifPresent(link -> executor.inherit(request.id(), link));
                wakeDispatcherAfterCommit();
            });
            return isNew ? Admission.ACCEPTED : Admission.ID_TAKEN;
        });
    }

    /**
     * Records a refusal as a run that has ended, for a submitter who has no reply to read.
     *
     * @return false if the id is taken, and then nothing has changed
     */
    public boolean reject(Request request, String task, Map<String, String> metadata, String reason) {
        Event event = events.ofRun(request.id(), EventTypes.RUN_REJECTED, "");
        event.setRunRejected(RunRejected.newBuilder()
                .setStartedBy(request.startedBy())
                .setOwner(request.owner())
                .setReason(reason)
                .build());
        Result result = Result.newBuilder()
                .setStrategy("none")
                .setConsensusLevel("none")
                .setSummary(reason)
                .setAgentCount(0)
                .setAnswered(0)
                .build();
        var submission = new RunSubmission(
                request.id(), request.startedBy(), request.owner(), null, task, metadata, event.getTime());
        RunState run = RunState.rejected(event.getTime());
        return insert(submission, request, run, () -> {
            outcomes.keepSynthesis(
                    request.id(),
                    SynthesisCompleted.newBuilder()
                            .setRound(0)
                            .setResult(result)
                            .build());
            outbox.add(event);
            executor.publishResult(submission, run);
        });
    }

    /** Feeds one input to the run's state machine, and returns once its effects are committed. */
    public void apply(String runId, Input input) {
        updater.apply(runId, List.of(input));
    }

    public Optional<StoredRun> find(String runId) {
        return store.find(runId);
    }

    /** The run of that id, if it was submitted with that content. */
    public Optional<StoredRun> findWithContent(String runId, String contentSha256) {
        return store.contentSha256(runId).filter(contentSha256::equals).flatMap(_ -> store.find(runId));
    }

    /** Newest first, with each task cut to so many characters. */
    public List<StoredRun> list(RunFilter filter, int taskCharacters) {
        return store.list(filter, taskCharacters);
    }

    /** The runs in which an agent waits for a host, oldest first. */
    public List<StoredRun> withOpenQuestions() {
        return store.withDeadline().stream()
                .filter(run -> run.state().questions().stream().anyMatch(HostQuestion::isOpen))
                .toList();
    }

    /** All that a new run could take from this one, which has ended and was not rejected. */
    public ParentRun asParent(StoredRun run) {
        String id = run.submission().id();
        return new ParentRun(
                id,
                store.plan(id),
                run.state(),
                outcomes.agents(id),
                outcomes.result(id).orElse(null),
                store.hasExpiredWorkspace(id));
    }

    /** Returns when the run has ended, the time is up, or the server stops. An unknown run is not waited for. */
    public void awaitEnd(String runId, Duration timeout) throws InterruptedException {
        endListener.await(
                runId,
                timeout,
                () -> store.find(runId)
                        .filter(run -> run.state().finishedAt().isEmpty())
                        .isPresent());
    }

    /** The run with what its agents and synthesis have answered so far. */
    public RunResult report(StoredRun run) {
        return results.report(run.submission(), run.state());
    }

    /** The time since any run last ended, or since the start. */
    public Duration sinceLastEnd() {
        return endListener.sinceLast();
    }

    /** They are fixed here, so that every round of the run votes by the same. */
    private RunPlan withLearntWeights(RunPlan plan) {
        return plan.panel().learns()
                ? plan.with(
                        plan.panel().knowing(votes.reliabilities(plan.access().profile())))
                : plan;
    }

    /** The transaction may be the caller's, and until it commits the dispatcher would find nothing. */
    private void wakeDispatcherAfterCommit() {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                wakeup.signal();
            }
        });
    }

    private boolean insert(RunSubmission submission, Request request, RunState run, Runnable ifNew) {
        return database.transactions().execute(_ -> {
            boolean isNew = store.insert(submission, request.contentSha256(), run);
            if (isNew) {
                ifNew.run();
            }
            return isNew;
        });
    }
}
