package dev.conclave.scheduler.state;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Decision;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.AgentSalvaged;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.ModelCall;
import dev.conclave.schemas.SynthesisCompleted;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** From the state of a run and one input to its next state, and to what must happen on the way. */
public final class RunStateMachine {
    /** How long an outcome waits for open calls and meters. Past it, the run ends with its cost marked incomplete. */
    static final Duration SETTLING_TIME = Duration.ofMinutes(2);

    static final int MAX_DENIED_HOSTS = 100;

    public record Step(RunState run, List<Command> commands) {}

    private RunStateMachine() {}

    /**
     * Takes one step.
     *
     * @param settled whether a {@link Command.SettleCall} has named that request before; there are too many of them to
     *     keep in the state
     */
    public static Step next(RunState run, Input input, Instant now, Predicate<String> settled) {
        if (run.phase() instanceof RunPhase.Ended) {
            return new Step(run, List.of());
        }
        var draft = new RunDraft(run, now);
        switch (input) {
            case Input.Placed placed -> {
                // No slot is given during a freeze, and a run with no live agent is not told of its end.
                draft.frozen = false;
                AttemptTransitions.place(draft, placed);
            }
            case Input.Unplaceable unplaceable -> AttemptTransitions.refuse(draft, unplaceable);
            case Input.ManagerSilent silent -> AttemptTransitions.reportLost(draft, silent.node());
            case Input.Started started -> AttemptTransitions.start(draft, started);
            case Input.Finished finished -> AttemptTransitions.finish(draft, finished);
            case Input.CallRequested requested -> onCallRequested(draft, requested, settled);
            case Input.CallCompleted completed -> onCallCompleted(draft, completed, settled);
            case Input.Charged charged -> BillingTransitions.charge(draft, charged);
            case Input.Salvaged(String agent, int attempt, AgentSalvaged saved) ->
                draft.ifLive(
                        agent, attempt, (_, _) -> draft.commands.add(new Command.KeepSalvage(agent, attempt, saved)));
            case Input.PullRequestOpened(String name, String url) ->
                draft.agent(name).ifPresent(agent -> draft.put(agent.withPullRequest(Texts.shorten(url, 300))));
            case Input.HostDenied denied -> onHostDenied(draft, denied);
            case Input.HostReached(String host) -> {
                if (draft.terms.opensPullRequest() && draft.reachedHosts.size() < MAX_DENIED_HOSTS) {
                    draft.reachedHosts.add(Texts.shorten(host, 253));
                }
            }
            case Input.Synthesized synthesized -> onSynthesized(draft, synthesized.answer());
            case Input.Cancel cancel -> SwitchTransitions.cancel(draft, cancel);
            case Input.Pause pause -> SwitchTransitions.pause(draft, pause);
            case Input.Freeze(boolean frozen) -> draft.frozen = frozen;
            case Input.Revoke revoke -> SwitchTransitions.revoke(draft, revoke);
            case Input.Tell tell -> MessageTransitions.tell(draft, tell);
            case Input.HostHeld held -> ApprovalTransitions.ask(draft, held);
            case Input.RuleOnHost order -> ApprovalTransitions.rule(draft, order);
            case Input.Tick _ -> {}
        }
        ApprovalTransitions.expire(draft);
        BillingTransitions.follow(draft, input);
        skipOrphans(draft);
        advance(draft);
        RunState next = draft.toRun();
        if (!draft.terms.webhooks().isEmpty() && next.isLowOnMoney() && !run.isLowOnMoney()) {
            draft.commands.addFirst(new Command.AnnounceLowBudget());
        }
        // A grant is made from the stored texts of its messages, so those are stored first.
        return new Step(
                next,
                Stream.concat(DesiredRecords.between(run, next, now).stream(), draft.commands.stream())
                        .sorted(Comparator.comparing(command -> !(command instanceof Command.KeepMessage)))
                        .toList());
    }

    private static void onCallRequested(RunDraft draft, Input.CallRequested requested, Predicate<String> settled) {
        ModelCall call = requested.call();
        if (Status.BUDGET.equals(call.getDenial())) {
            AttemptTransitions.stopForBudget(draft, requested.agent(), requested.attempt());
        } else if (call.getDecision().equals(Decision.ALLOWED) && !settled.test(call.getRequestId())) {
            draft.openCalls.add(call.getRequestId());
        }
    }

    private static void onCallCompleted(RunDraft draft, Input.CallCompleted completed, Predicate<String> settled) {
        String requestId = completed.call().getRequestId();
        if (!settled.test(requestId)) {
            draft.openCalls.remove(requestId);
            draft.commands.add(new Command.SettleCall(requestId));
            draft.agent(completed.agent())
                    .ifPresent(agent -> draft.put(agent.with(agent.usage().plus(completed.call()))));
        }
    }

    private static void onHostDenied(RunDraft draft, Input.HostDenied denied) {
        PreparationTransitions.noteDenial(draft, denied);
        if (draft.deniedHosts.size() < MAX_DENIED_HOSTS) {
            draft.deniedHosts.add(Texts.shorten(denied.host(), 253));
        }
    }

    private static void onSynthesized(RunDraft draft, SynthesisCompleted answer) {
        if (!(draft.phase instanceof RunPhase.Synthesizing waiting)
                || (answer.getRound() != 0 && answer.getRound() != waiting.round())) {
            return;
        }
        int round = waiting.round();
        draft.phase = new RunPhase.Working(round);
        List<JudgeRequest> requests = answer.getJudges();
        boolean asksForAgents = answer.getResult() == null
                && !requests.isEmpty()
                && requests.stream().allMatch(request -> outlineFor(draft, request) != null);
        // An interim round ends no run, not even with a failure: the last round will meet the same.
        if (waiting.interim() && !asksForAgents) {
            if (answer.getSettled()) {
                PanelTransitions.stopUnfinished(draft);
            }
            return;
        }
        draft.commands.add(new Command.KeepSynthesis(answer));
        if (asksForAgents) {
            addJudges(draft, round, requests);
        } else if (answer.getNextTier() != null && draft.agents().stream().anyMatch(draft.panel::isReserve)) {
            PanelTransitions.openNextTier(draft, round);
        } else {
            PanelTransitions.skipReserves(draft);
            settle(draft, answer.getResult() != null && answer.getSucceeded() ? Status.SUCCEEDED : Status.FAILED);
        }
    }

    private static void addJudges(RunDraft draft, int round, List<JudgeRequest> requests) {
        for (int i = 0; i < requests.size(); i++) {
            JudgeRequest request = requests.get(i);
            String wanted = Objects.requireNonNullElse(
                    request.getJob() == null ? draft.terms.judgeName() : null, request.getName());
            draft.put(AgentState.waiting(
                    freeName(wanted, name -> draft.agent(name).isPresent()),
                    requireNonNull(outlineFor(draft, request)),
                    new AgentState.Origin(round, i, request.getJob(), request.getSubject())));
        }
    }

    private static @Nullable AgentOutline outlineFor(RunDraft draft, JudgeRequest request) {
        return request.getJob() == null ? draft.terms.judge() : draft.terms.job();
    }

    static String freeName(String wanted, Predicate<String> taken) {
        String name = wanted;
        for (int number = 2; taken.test(name); number++) {
            name = Texts.head(wanted, 58) + "-" + number;
        }
        return name;
    }

    /** Skips each agent whose preparation or predecessors have all failed it, and then those that this leaves so. */
    private static void skipOrphans(RunDraft draft) {
        boolean unprepared = PreparationTransitions.among(draft.agents())
                .filter(job -> job.done() && !job.status().equals(Status.SUCCEEDED))
                .isPresent();
        List<AgentState> orphans;
        do {
            orphans = draft.agents().stream()
                    .filter(agent -> (unprepared && agent.waits()) || isOrphan(draft, agent))
                    .toList();
            orphans.forEach(agent -> draft.endWithoutAttempt(agent, OutcomeTransitions.of(Status.SKIPPED)));
        } while (!orphans.isEmpty());
    }

    private static boolean isOrphan(RunDraft draft, AgentState agent) {
        List<String> after = agent.outline().after();
        return agent.waits()
                && !after.isEmpty()
                && after.stream()
                        .map(name -> draft.agent(name).orElseThrow())
                        .allMatch(earlier -> earlier.done() && !earlier.status().equals(Status.SUCCEEDED));
    }

    private static void advance(RunDraft draft) {
        SynthesisTransitions.followUp(draft).ifPresent(failure -> onSynthesized(draft, failure));
        if (!draft.paused
                && draft.phase instanceof RunPhase.Working(int round)
                && (PanelTransitions.isTierDone(draft) || PanelTransitions.hasNews(draft))) {
            SynthesisTransitions.ask(draft, round + 1, 1);
        }
        if (draft.phase instanceof RunPhase.Cancelling
                && draft.agents().stream().allMatch(AgentState::done)) {
            settle(draft, Status.CANCELLED);
        }
        if (draft.phase instanceof RunPhase.Settling(String status, Instant deadline)
                && ((draft.openCalls.isEmpty() && draft.meters.isEmpty()) || !draft.now.isBefore(deadline))) {
            draft.phase = new RunPhase.Ended(status, draft.now);
            draft.commands.add(new Command.PublishResult());
        }
    }

    private static void settle(RunDraft draft, String status) {
        draft.phase = new RunPhase.Settling(status, draft.now.plus(SETTLING_TIME));
    }
}
