package dev.conclave.scheduler.state;

import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.JobKind;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentStarted;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The life of an attempt, from its slot to its end. */
final class AttemptTransitions {
    static final int MAX_ATTEMPTS = 3;

    private AttemptTransitions() {}

    /** The slot was found for an earlier state of the run, so the agent's claim to it is checked again. */
    static void place(RunDraft draft, Input.Placed placed) {
        SlotNeeds needs = draft.toRun().needs();
        if (needs.room() > 0
                && needs.ready().stream().anyMatch(ready -> ready.agent().equals(placed.agent()))) {
            draft.put(draft.agent(placed.agent()).orElseThrow().placedOn(placed.node(), placed.narrowedTo()));
        }
    }

    static void refuse(RunDraft draft, Input.Unplaceable unplaceable) {
        draft.agent(unplaceable.agent())
                .filter(AgentState::waits)
                .ifPresent(agent -> draft.endWithoutAttempt(
                        agent, OutcomeTransitions.failed(FailureKind.SANDBOX.word(), unplaceable.reasons())));
    }

    /**
     * A manager that restarts before it has seen its first report taken up starts the attempt again, with a new token.
     * That one then replaces the first, whose sandbox is gone.
     */
    static void start(RunDraft draft, Input.Started started) {
        AgentStarted report = started.report();
        draft.ifLive(started.agent(), started.attempt(), (agent, live) -> {
            if (!live.tokens().contains(report.getTokenSha256())) {
                List<String> tokens = Stream.concat(live.tokens().stream(), Stream.of(report.getTokenSha256()))
                        .toList();
                draft.put(agent.with(new AgentProgress.Live(live.node(), tokens, started.time(), live.stop()))
                        .with(new AgentState.Site(report.getBackend(), report.getSandboxId())));
            }
        });
    }

    static void finish(RunDraft draft, Input.Finished finished) {
        draft.ifLive(finished.agent(), finished.attempt(), (agent, live) -> {
            String stop = live.stop();
            if (stop == null && OutcomeTransitions.isLost(finished.outcome()) && agent.attempt() < MAX_ATTEMPTS) {
                draft.put(agent.with(new AgentProgress.Waiting()));
                return;
            }
            Instant startedAt = live.startedAt();
            AgentFinished outcome = agent.does(JobKind.PREPARE)
                    ? PreparationTransitions.judged(
                            finished.outcome(), draft.deniedToPreparation, draft.terms.runsSetup())
                    : finished.outcome();
            // A job that adds to an earlier pull request opens none, so the gateway has not reported it.
            AgentState ending = agent.does(JobKind.PULL_REQUEST)
                            && agent.pullRequests().isEmpty()
                            && outcome.getAnswer() instanceof String url
                    ? agent.withPullRequest(Texts.shorten(url, 300))
                    : agent;
            draft.end(
                    ending,
                    stop == null ? outcome : OutcomeTransitions.stopped(stop, outcome),
                    startedAt == null
                            ? null
                            : Math.max(
                                    0,
                                    Duration.between(startedAt, finished.time()).toMillis()));
        });
    }

    static void stop(RunDraft draft, AgentState agent, AgentProgress.Live live, String reason) {
        draft.put(agent.with(new AgentProgress.Live(live.node(), live.tokens(), live.startedAt(), reason)));
    }

    static void stopForBudget(RunDraft draft, String name, int attempt) {
        draft.ifLive(name, attempt, (agent, live) -> {
            if (live.stop() == null) {
                stop(draft, agent, live, Status.BUDGET);
            }
        });
    }

    static void reportLost(RunDraft draft, String node) {
        for (AgentState agent : draft.agents()) {
            if (agent.progress() instanceof AgentProgress.Live live
                    && live.node().equals(node)) {
                draft.commands.add(
                        new Command.ReportLost(agent.name(), agent.attempt(), OutcomeTransitions.lostWith(node)));
            }
        }
    }
}
