package dev.conclave.scheduler.state;

import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * Ends a run that the scheduler cannot take further. Any ordinary step may be the one that breaks, so this one asks
 * for nothing that reads the run's plan or its answers, and waits for nobody.
 */
public final class SetAsideTransition {
    private SetAsideTransition() {}

    /** The caller publishes the result. */
    public static RunStateMachine.Step next(RunState run, String reason, Instant now) {
        var draft = new RunDraft(run, now);
        AgentFinished outcome = OutcomeTransitions.failed(FailureKind.LOST.word(), reason);
        for (AgentState agent : run.agents()) {
            if (agent.waits()) {
                draft.endWithoutAttempt(agent, outcome);
            } else if (!agent.done()) {
                draft.end(agent, outcome, null);
                draft.commands.add(new Command.ReportLost(agent.name(), agent.attempt(), outcome));
            }
        }
        draft.commands.add(new Command.KeepSynthesis(SynthesisCompleted.newBuilder()
                .setRound(0)
                .setResult(failure(run, reason))
                .build()));
        draft.phase = new RunPhase.Ended(Status.FAILED, now);
        RunState next = draft.toRun();
        return new RunStateMachine.Step(
                next,
                Stream.concat(DesiredRecords.between(run, next, now).stream(), draft.commands.stream())
                        .toList());
    }

    private static Result failure(RunState run, String reason) {
        List<AgentState> candidates = run.candidates();
        return Result.newBuilder()
                .setStrategy("none")
                .setConsensusLevel("none")
                .setSummary(reason)
                .setAgentCount(candidates.size())
                .setAnswered((int) candidates.stream()
                        .filter(agent -> agent.status().equals(Status.SUCCEEDED))
                        .count())
                .build();
    }
}
