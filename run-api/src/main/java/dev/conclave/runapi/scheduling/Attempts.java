package dev.conclave.runapi.scheduling;

import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentStarted;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The life of an attempt, from its slot to its end. */
final class Attempts {
    static final int MAX_ATTEMPTS = 3;

    private Attempts() {}

    /** The slot was found for an earlier state of the run, so the agent's claim to it is checked again. */
    static void place(Draft draft, Input.Placed placed) {
        Needs needs = draft.toRun().needs();
        if (needs.room() > 0
                && needs.ready().stream().anyMatch(ready -> ready.agent().equals(placed.agent()))) {
            draft.put(draft.agent(placed.agent()).orElseThrow().placedOn(placed.node(), placed.narrowedTo()));
        }
    }

    static void refuse(Draft draft, Input.Unplaceable unplaceable) {
        draft.agent(unplaceable.agent())
                .filter(Agent::waits)
                .ifPresent(agent -> draft.endWithoutAttempt(agent, Outcomes.failed("sandbox", unplaceable.reasons())));
    }

    /**
     * A manager that restarts before it has seen its first report taken up starts the attempt again, with a new token.
     * That one then replaces the first, whose sandbox is gone.
     */
    static void start(Draft draft, Input.Started started) {
        AgentStarted report = started.report();
        draft.ifLive(started.agent(), started.attempt(), (agent, live) -> {
            if (!live.tokens().contains(report.getTokenSha256())) {
                List<String> tokens = Stream.concat(live.tokens().stream(), Stream.of(report.getTokenSha256()))
                        .toList();
                draft.put(agent.with(new Progress.Live(live.node(), tokens, started.time(), live.stop()))
                        .with(new Agent.Site(report.getBackend(), report.getSandboxId())));
            }
        });
    }

    static void finish(Draft draft, Input.Finished finished) {
        draft.ifLive(finished.agent(), finished.attempt(), (agent, live) -> {
            String stop = live.stop();
            if (stop == null && Outcomes.isLost(finished.outcome()) && agent.attempt() < MAX_ATTEMPTS) {
                draft.put(agent.with(new Progress.Waiting()));
                return;
            }
            Instant startedAt = live.startedAt();
            AgentFinished outcome = agent.does(Agent.PREPARE)
                    ? Preparations.judged(finished.outcome(), draft.deniedToPreparation, draft.terms.runsSetup())
                    : finished.outcome();
            draft.end(
                    agent,
                    stop == null ? outcome : Outcomes.stopped(stop, outcome),
                    startedAt == null
                            ? null
                            : Math.max(
                                    0,
                                    Duration.between(startedAt, finished.time()).toMillis()));
        });
    }

    static void stop(Draft draft, Agent agent, Progress.Live live, String reason) {
        draft.put(agent.with(new Progress.Live(live.node(), live.tokens(), live.startedAt(), reason)));
    }

    static void stopForBudget(Draft draft, String name, int attempt) {
        draft.ifLive(name, attempt, (agent, live) -> {
            if (live.stop() == null) {
                stop(draft, agent, live, Status.BUDGET);
            }
        });
    }

    static void reportLost(Draft draft, String node) {
        for (Agent agent : draft.agents()) {
            if (agent.progress() instanceof Progress.Live live && live.node().equals(node)) {
                draft.commands.add(new Command.ReportLost(agent.name(), agent.attempt(), Outcomes.lostWith(node)));
            }
        }
    }
}
