package dev.conclave.scheduler.state;

import dev.conclave.protocol.Status;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Asks synthesis, and keeps a run from waiting for ever. Requests are counted, not minutes, so that an outage of the
 * whole platform costs a run only one of them, however long it lasts.
 */
final class SynthesisTransitions {
    static final Duration PATIENCE = Duration.ofMinutes(10);
    static final int MAX_REQUESTS = 3;

    private SynthesisTransitions() {}

    static void ask(RunDraft draft, int round, int number) {
        draft.phase =
                new RunPhase.Synthesizing(round, number, draft.now.plus(PATIENCE), !PanelTransitions.isTierDone(draft));
        PanelTransitions.noteHeard(draft);
        draft.commands.add(new Command.RequestSynthesis(round));
    }

    /** Asks again if an answer is overdue. After the last request, it gives the failure that stands in for one. */
    static Optional<SynthesisCompleted> followUp(RunDraft draft) {
        if (!(draft.phase instanceof RunPhase.Synthesizing waiting)
                || (waiting.deadline() != null && draft.now.isBefore(waiting.deadline()))) {
            return Optional.empty();
        }
        if (!waiting.interim() && waiting.asked() < MAX_REQUESTS) {
            ask(draft, waiting.round(), waiting.asked() + 1);
            return Optional.empty();
        }
        List<AgentState> candidates = draft.toRun().candidates();
        Result.Builder result = Result.newBuilder()
                .setStrategy("none")
                .setConsensusLevel("none")
                .setSummary("No synthesis-service answered in "
                        + PATIENCE.multipliedBy(MAX_REQUESTS).toMinutes()
                        + " minutes. The agents' own answers are in the run. Start that service, or look at"
                        + " 'conclave dead-letters'.")
                .setAgentCount(candidates.size())
                .setAnswered((int) candidates.stream()
                        .filter(agent -> agent.status().equals(Status.SUCCEEDED))
                        .count());
        return Optional.of(SynthesisCompleted.newBuilder()
                .setRound(waiting.round())
                .setSucceeded(false)
                .setResultBuilder(result)
                .build());
    }
}
