package dev.conclave.scheduler.effects;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.protocol.ControlKeys;
import dev.conclave.protocol.JobKind;
import dev.conclave.protocol.Status;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.scheduler.metrics.RunMetrics;
import dev.conclave.scheduler.notifications.RunNotifier;
import dev.conclave.scheduler.plan.ParentLink;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.results.RunResults;
import dev.conclave.scheduler.setups.SetupCacheStore;
import dev.conclave.scheduler.state.BilledTime;
import dev.conclave.scheduler.state.Command;
import dev.conclave.scheduler.state.HostQuestion;
import dev.conclave.scheduler.state.HostRuling;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.state.RunStateMachine;
import dev.conclave.scheduler.store.OutcomeStore;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.scheduler.store.RunSubmission;
import dev.conclave.scheduler.votes.VoteHistory;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentSalvaged;
import dev.conclave.schemas.Approval;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Notice;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.RunFinished;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.SandboxMeter;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.Topics;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries out the scheduler's commands, in the caller's transaction. */
public final class CommandExecutor {
    private final RunStore store;
    private final OutcomeStore outcomes;
    private final AssignmentBuilder assignments;
    private final RunResults results;
    private final SetupCacheStore setups;
    private final RunMetrics meters;
    private final VoteHistory votes;
    private final RunNotifier notifier;
    private final Outbox outbox;
    private final EventFactory events;

    public CommandExecutor(
            RunStore store,
            OutcomeStore outcomes,
            AssignmentBuilder assignments,
            RunResults results,
            SetupCacheStore setups,
            RunMetrics meters,
            VoteHistory votes,
            RunNotifier notifier,
            Outbox outbox,
            EventFactory events) {
        this.store = store;
        this.outcomes = outcomes;
        this.assignments = assignments;
        this.results = results;
        this.setups = setups;
        this.meters = meters;
        this.votes = votes;
        this.notifier = notifier;
        this.outbox = outbox;
        this.events = events;
    }

    /** Publishes {@code run.finished} and the result of a run that has ended. */
    public void publishResult(RunSubmission submission, RunState run) {
        RunResult result = results.result(submission, run);
        ParentLink parent = run.terms().parent();
        if (result.getResult() != null && (parent == null || parent.kept().isEmpty())) {
            votes.record(
                    submission.id(), result.getResult(), Set.copyOf(run.panel().unneeded()));
        }
        publish(result, run);
    }

    /** Gives a new run the outcomes that it keeps from its parent, and says what it could not take. */
    public void inherit(String runId, ParentLink parent) {
        Map<String, AgentFinished> ended = parent.kept().isEmpty() ? Map.of() : outcomes.agents(parent.run());
        for (String agent : new TreeSet<>(parent.kept().keySet())) {
            AgentFinished outcome = ended.get(agent);
            if (outcome == null) {
                throw new UnavailableException("The run '" + parent.run() + "' has just been deleted.");
            }
            outcomes.keepAgent(runId, agent, outcome);
            announceEnd(runId, agent, outcome);
        }
        if (parent.note() != null) {
            Event event = events.ofRun(runId, EventTypes.NOTICE, "");
            event.setNotice(new Notice("warning", parent.note()));
            outbox.add(event);
        }
    }

    /** Carries out the step of {@link SetAsideTransition}. */
    void setAside(String runId, RunStateMachine.Step step) {
        outcomes.dropResult(runId);
        step.commands().forEach(command -> perform(runId, () -> store.plan(runId), step.run(), command));
        publish(results.bareResult(store.find(runId).orElseThrow().submission(), step.run()), step.run());
    }

    private void publish(RunResult result, RunState run) {
        notifier.finished(run, result);
        Event event = events.ofRun(result.getId(), EventTypes.RUN_FINISHED, "");
        Result answer = result.getResult();
        event.setRunFinished(RunFinished.newBuilder()
                .setStatus(result.getStatus())
                .setCostUsd(result.getCostUsd())
                .setCostComplete(result.getCostComplete())
                .setResult(answer == null ? null : Result.newBuilder(answer).build())
                .build());
        outbox.add(event);
        outbox.add(Topics.RESULTS, result.getId(), result);
        meters.onResult(result);
    }

    void perform(String runId, Supplier<RunPlan> plan, RunState run, Command command) {
        switch (command) {
            case Command.WriteTask order ->
                outbox.add(
                        Topics.AGENT_TASKS,
                        new Attempt(runId, order.agent(), order.attempt()).key(),
                        assignments.task(runId, plan.get(), run, order));
            case Command.WriteGrant order -> {
                Grant grant = assignments.grant(runId, plan.get(), run, order);
                grant.setOwner(store.ownerOf(runId));
                outbox.add(Topics.GRANTS, order.tokenSha256(), grant);
            }
            case Command.WriteMeter(BilledTime meter) -> writeMeter(runId, plan.get(), run, meter);
            case Command.Withdrawal withdrawal -> withdraw(runId, withdrawal);
            case Command.KeepOutcome(String agent, AgentFinished outcome) -> {
                outcomes.keepAgent(runId, agent, withSalvage(runId, run, agent, outcome));
                if (run.agent(agent).orElseThrow().does(JobKind.PREPARE)) {
                    setups.remember(runId, plan.get(), outcome);
                }
            }
            case Command.KeepSalvage(String agent, int attempt, AgentSalvaged saved) ->
                outcomes.keepSalvage(new Attempt(runId, agent, attempt), saved);
            case Command.AnnounceEnd(String agent, AgentFinished outcome) -> announceEnd(runId, agent, outcome);
            case Command.ReportLost(String agent, int attempt, AgentFinished outcome) ->
                outbox.add(events.finished(new Attempt(runId, agent, attempt), outcome));
            case Command.SettleCall(String requestId) -> store.settle(runId, requestId);
            case Command.RequestSynthesis(int round) -> requestSynthesis(runId, plan.get(), run, round);
            case Command.KeepSynthesis(SynthesisCompleted answer) -> outcomes.keepSynthesis(runId, answer);
            case Command.AnnounceSwitch used -> announceSwitch(runId, used);
            case Command.KeepMessage(Input.Tell message) -> keepMessage(runId, message);
            case Command.AnnounceQuestion(HostQuestion question) -> {
                announceQuestion(runId, question);
                notifier.asked(runId, run, question);
            }
            case Command.AnnounceLowBudget _ -> notifier.lowOnMoney(runId, run);
            case Command.AnnounceRuling(HostRuling ruling, String actor) -> announceRuling(runId, ruling, actor);
            case Command.PublishResult _ ->
                publishResult(store.find(runId).orElseThrow().submission(), run);
        }
    }

    void withdraw(String runId, Command.Withdrawal withdrawal) {
        switch (withdrawal) {
            case Command.RemoveTask(String agent, int attempt) ->
                outbox.add(Topics.AGENT_TASKS, new Attempt(runId, agent, attempt).key(), null);
            case Command.RemoveGrant(String token) -> outbox.add(Topics.GRANTS, token, null);
            case Command.RemoveMeter(String agent, int attempt) ->
                outbox.add(Topics.CONTROL, meterKey(runId, agent, attempt), null);
        }
    }

    private void writeMeter(String runId, RunPlan plan, RunState run, BilledTime time) {
        ControlState state = AssignmentBuilder.meter(runId, plan, run, time);
        SandboxMeter meter = requireNonNull(state.getMeter());
        meter.setProfile(plan.access().profile());
        meter.setOwner(store.ownerOf(runId));
        outbox.add(Topics.CONTROL, meterKey(runId, time.agent(), time.attempt()), state);
    }

    private static String meterKey(String runId, String agent, int attempt) {
        return ControlKeys.meter(new Attempt(runId, agent, attempt).key());
    }

    private AgentFinished withSalvage(String runId, RunState run, String agent, AgentFinished outcome) {
        if (outcome.getChanges() != null
                || !outcome.getArtifacts().isEmpty()
                || outcome.getStatus().equals(Status.SUCCEEDED)) {
            return outcome;
        }
        return outcomes.salvage(
                        new Attempt(runId, agent, run.agent(agent).orElseThrow().attempt()))
                .map(saved -> AgentFinished.newBuilder(outcome)
                        .setChanges(saved.getChanges().getBaseCommit().isEmpty() ? null : saved.getChanges())
                        .setArtifacts(saved.getArtifacts())
                        .build())
                .orElse(outcome);
    }

    private void announceEnd(String runId, String agent, AgentFinished outcome) {
        Event event = events.ofRun(runId, EventTypes.AGENT_FINISHED, agent);
        event.setAgent(agent);
        event.setAgentFinished(outcome);
        outbox.add(event);
    }

    private void announceSwitch(String runId, Command.AnnounceSwitch used) {
        outbox.add(control(
                runId,
                used.agent(),
                Control.newBuilder().setAction(used.action()).setActor(used.actor())));
    }

    private void keepMessage(String runId, Input.Tell message) {
        Event event = control(
                runId,
                message.agent(),
                Control.newBuilder().setAction("tell").setActor(message.actor()).setText(message.text()));
        outcomes.keepMessage(message.id(), event);
        outbox.add(event);
    }

    private void announceRuling(String runId, HostRuling ruling, String actor) {
        outbox.add(control(
                runId,
                null,
                Control.newBuilder()
                        .setAction(ruling.allowed() ? "allow" : "deny")
                        .setActor(actor)
                        .setSubject(ruling.entry())));
    }

    private Event control(String runId, @Nullable String agent, Control.Builder detail) {
        Event event = events.ofRun(runId, EventTypes.CONTROL, UUID.randomUUID().toString());
        event.setAgent(agent);
        event.setControl(detail.build());
        return event;
    }

    private void announceQuestion(String runId, HostQuestion question) {
        HostQuestion.Wait first = question.waits().getFirst();
        Event event = events.ofAttempt(
                new Attempt(runId, first.agent(), first.attempt()), EventTypes.APPROVAL_REQUESTED, question.entry());
        event.setApproval(new Approval(question.host(), question.port(), question.expiresAt()));
        outbox.add(event);
    }

    private void requestSynthesis(String runId, RunPlan plan, RunState run, int round) {
        Event event = events.ofRun(runId, EventTypes.SYNTHESIS_REQUESTED, Integer.toString(round));
        event.setSynthesisRequested(new SynthesisRequestBuilder(runId, plan, run, results).build(round));
        outbox.add(event);
    }
}
