package dev.conclave.scheduler.state;

import dev.conclave.protocol.Status;

/** Cancel, pause, resume and revoke. A switch is announced only when it changes something. */
final class SwitchTransitions {
    private SwitchTransitions() {}

    static void cancel(RunDraft draft, Input.Cancel cancel) {
        if (!isUndecided(draft)) {
            return;
        }
        draft.commands.add(new Command.AnnounceSwitch("cancel", cancel.actor(), null));
        draft.phase = new RunPhase.Cancelling();
        for (AgentState agent : draft.agents()) {
            if (agent.waits()) {
                draft.endWithoutAttempt(agent, OutcomeTransitions.of(Status.CANCELLED));
            } else if (agent.progress() instanceof AgentProgress.Live live && !Status.REVOKED.equals(live.stop())) {
                AttemptTransitions.stop(draft, agent, live, Status.CANCELLED);
            }
        }
    }

    /** Resuming a run lets all its agents go on, also those that were paused one by one. */
    static void pause(RunDraft draft, Input.Pause pause) {
        if (!isUndecided(draft)) {
            return;
        }
        RunState before = draft.toRun();
        String name = pause.agent();
        if (name != null) {
            draft.agent(name)
                    .filter(agent -> !agent.done())
                    .ifPresent(agent -> draft.put(agent.withPaused(pause.paused())));
        } else {
            draft.paused = pause.paused();
            if (!pause.paused()) {
                draft.agents().forEach(agent -> draft.put(agent.withPaused(false)));
            }
        }
        if (!draft.toRun().equals(before)) {
            draft.commands.add(new Command.AnnounceSwitch(pause.paused() ? "pause" : "resume", pause.actor(), name));
        }
    }

    static void revoke(RunDraft draft, Input.Revoke revoke) {
        draft.agent(revoke.agent()).ifPresent(agent -> {
            var announcement = new Command.AnnounceSwitch("revoke", revoke.actor(), agent.name());
            if (agent.waits()) {
                draft.commands.add(announcement);
                draft.endWithoutAttempt(agent, OutcomeTransitions.revoked());
            } else if (agent.progress() instanceof AgentProgress.Live live && !Status.REVOKED.equals(live.stop())) {
                draft.commands.add(announcement);
                AttemptTransitions.stop(draft, agent, live, Status.REVOKED);
            }
        });
    }

    static boolean isUndecided(RunDraft draft) {
        return draft.phase instanceof RunPhase.Working || draft.phase instanceof RunPhase.Synthesizing;
    }
}
