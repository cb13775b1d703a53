package dev.conclave.scheduler.state;

import dev.conclave.protocol.JobKind;
import dev.conclave.protocol.Status;
import java.util.List;

/** Starts a run's tiers, and ends the agents that synthesis finds it does not need. */
final class PanelTransitions {
    private PanelTransitions() {}

    /** Whether every agent has ended, but for those that wait for their tier. */
    static boolean isTierDone(RunDraft draft) {
        return draft.agents().stream().allMatch(agent -> agent.done() || draft.panel.isReserve(agent));
    }

    /** Whether something has ended that may let the agents which are still at work be stopped. */
    static boolean hasNews(RunDraft draft) {
        return draft.panel.stopEarly()
                && draft.panel.unneeded().isEmpty()
                && ended(draft) > draft.panel.heard()
                && !unfinished(draft).isEmpty();
    }

    static void noteHeard(RunDraft draft) {
        draft.panel = draft.panel.hearing(ended(draft));
    }

    static void stopUnfinished(RunDraft draft) {
        for (AgentState agent : unfinished(draft)) {
            if (agent.waits()) {
                skip(draft, agent);
            } else if (agent.progress() instanceof AgentProgress.Live live && live.stop() == null) {
                draft.panel = draft.panel.sparing(agent.name());
                AttemptTransitions.stop(draft, agent, live, Status.CANCELLED);
            }
        }
    }

    static void openNextTier(RunDraft draft, int round) {
        reserves(draft).stream()
                .mapToInt(agent -> draft.panel.tierOf(agent.name()))
                .min()
                .ifPresent(tier -> draft.panel = draft.panel.opening(tier, round));
    }

    static void skipReserves(RunDraft draft) {
        reserves(draft).forEach(agent -> skip(draft, agent));
    }

    private static void skip(RunDraft draft, AgentState agent) {
        draft.panel = draft.panel.sparing(agent.name());
        draft.endWithoutAttempt(agent, OutcomeTransitions.of(Status.SKIPPED));
    }

    private static List<AgentState> reserves(RunDraft draft) {
        return draft.agents().stream().filter(draft.panel::isReserve).toList();
    }

    private static List<AgentState> unfinished(RunDraft draft) {
        return draft.agents().stream()
                .filter(agent -> agent.origin() == null && !agent.done() && !draft.panel.isReserve(agent))
                .toList();
    }

    private static int ended(RunDraft draft) {
        return (int) draft.agents().stream()
                .filter(agent -> agent.done() && !agent.does(JobKind.PREPARE))
                .count();
    }
}
