package dev.conclave.runapi.scheduling;

import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.ModelCall;
import dev.conclave.schemas.SynthesisCompleted;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** From the state of a run and one input to its next state, and to what must happen on the way. */
public final class Scheduler {
    /** How long an outcome waits for open model calls. Past it, the run ends with its cost marked incomplete. */
    static final Duration SETTLING_TIME = Duration.ofMinutes(2);

    static final int MAX_DENIED_HOSTS = 100;

    public record Step(Run run, List<Command> commands) {}

    private Scheduler() {}

    /**
     * Takes one step.
     *
     * @param settled whether a {@link Command.SettleCall} has named that request before; there are too many of them to
     *     keep in the state
     */
    public static Step next(Run run, Input input, Instant now, Predicate<String> settled) {
        if (run.phase() instanceof Phase.Ended) {
            return new Step(run, List.of());
        }
        var draft = new Draft(run, now);
        switch (input) {
            case Input.Placed placed -> Attempts.place(draft, placed);
            case Input.Unplaceable unplaceable -> Attempts.refuse(draft, unplaceable);
            case Input.ManagerSilent silent -> Attempts.reportLost(draft, silent.node());
            case Input.Started started -> Attempts.start(draft, started);
            case Input.Finished finished -> Attempts.finish(draft, finished);
            case Input.CallRequested requested -> onCallRequested(draft, requested, settled);
            case Input.CallCompleted completed -> onCallCompleted(draft, completed, settled);
            case Input.HostDenied denied -> onHostDenied(draft, denied.host());
            case Input.Synthesized synthesized -> onSynthesized(draft, synthesized.answer());
            case Input.Cancel cancel -> Switches.cancel(draft, cancel);
            case Input.Pause pause -> Switches.pause(draft, pause);
            case Input.Revoke revoke -> Switches.revoke(draft, revoke);
            case Input.Tick _ -> {}
        }
        skipOrphans(draft);
        advance(draft);
        Run next = draft.toRun();
        return new Step(
                next,
                Stream.concat(Orders.between(run, next, now).stream(), draft.commands.stream())
                        .toList());
    }

    private static void onCallRequested(Draft draft, Input.CallRequested requested, Predicate<String> settled) {
        ModelCall call = requested.call();
        if (Status.BUDGET.equals(call.getDenial())) {
            draft.ifLive(requested.agent(), requested.attempt(), (agent, live) -> {
                if (live.stop() == null) {
                    Attempts.stop(draft, agent, live, Status.BUDGET);
                }
            });
        } else if (call.getDecision().equals("allowed") && !settled.test(call.getRequestId())) {
            draft.openCalls.add(call.getRequestId());
        }
    }

    private static void onCallCompleted(Draft draft, Input.CallCompleted completed, Predicate<String> settled) {
        String requestId = completed.call().getRequestId();
        if (!settled.test(requestId)) {
            draft.openCalls.remove(requestId);
            draft.commands.add(new Command.SettleCall(requestId));
            draft.agent(completed.agent())
                    .ifPresent(agent -> draft.put(agent.with(agent.usage().plus(completed.call()))));
        }
    }

    private static void onHostDenied(Draft draft, String host) {
        if (draft.deniedHosts.size() < MAX_DENIED_HOSTS) {
            draft.deniedHosts.add(Texts.shorten(host, 253));
        }
    }

    private static void onSynthesized(Draft draft, SynthesisCompleted answer) {
        int round = answer.getRound();
        if (!draft.phase.equals(new Phase.Synthesizing(round))) {
            return;
        }
        draft.commands.add(new Command.KeepSynthesis(answer));
        Outline judge = draft.terms.judge();
        if (answer.getResult() != null || answer.getJudges().isEmpty() || judge == null) {
            settle(draft, answer.getResult() != null && answer.getSucceeded() ? Status.SUCCEEDED : Status.FAILED);
            return;
        }
        for (int i = 0; i < answer.getJudges().size(); i++) {
            String wanted = Objects.requireNonNullElse(
                    draft.terms.judgeName(), answer.getJudges().get(i).getName());
            draft.put(Agent.waiting(freeName(draft, wanted), judge, new Agent.Origin(round, i)));
        }
        draft.phase = new Phase.Working(round);
    }

    private static String freeName(Draft draft, String wanted) {
        String name = wanted;
        for (int number = 2; draft.agent(name).isPresent(); number++) {
            name = Texts.head(wanted, 58) + "-" + number;
        }
        return name;
    }

    /** Skips each agent whose predecessors have all ended without success, and then those that this leaves so. */
    private static void skipOrphans(Draft draft) {
        List<Agent> orphans;
        do {
            orphans = draft.agents().stream()
                    .filter(agent -> isOrphan(draft, agent))
                    .toList();
            orphans.forEach(agent -> draft.endWithoutAttempt(agent, Outcomes.of(Status.SKIPPED)));
        } while (!orphans.isEmpty());
    }

    private static boolean isOrphan(Draft draft, Agent agent) {
        List<String> after = agent.outline().after();
        return agent.waits()
                && !after.isEmpty()
                && after.stream()
                        .map(name -> draft.agent(name).orElseThrow())
                        .allMatch(earlier -> earlier.done() && !earlier.status().equals(Status.SUCCEEDED));
    }

    private static void advance(Draft draft) {
        boolean allDone = draft.agents().stream().allMatch(Agent::done);
        if (allDone && !draft.paused && draft.phase instanceof Phase.Working(int round)) {
            draft.phase = new Phase.Synthesizing(round + 1);
            draft.commands.add(new Command.RequestSynthesis(round + 1));
        }
        if (allDone && draft.phase instanceof Phase.Cancelling) {
            settle(draft, Status.CANCELLED);
        }
        if (draft.phase instanceof Phase.Settling(String status, Instant deadline)
                && (draft.openCalls.isEmpty() || !draft.now.isBefore(deadline))) {
            draft.phase = new Phase.Ended(status, draft.now);
            draft.commands.add(new Command.PublishResult());
        }
    }

    private static void settle(Draft draft, String status) {
        draft.phase = new Phase.Settling(status, draft.now.plus(SETTLING_TIME));
    }
}
