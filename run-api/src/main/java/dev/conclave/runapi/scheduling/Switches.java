package dev.conclave.runapi.scheduling;

/** Cancel, pause, resume and revoke. A switch is announced only when it changes something. */
final class Switches {
    private Switches() {}

    static void cancel(Draft draft, Input.Cancel cancel) {
        if (!isUndecided(draft)) {
            return;
        }
        draft.commands.add(new Command.AnnounceSwitch("cancel", cancel.actor(), null));
        draft.phase = new Phase.Cancelling();
        for (Agent agent : draft.agents()) {
            if (agent.waits()) {
                draft.endWithoutAttempt(agent, Outcomes.of(Status.CANCELLED));
            } else if (agent.progress() instanceof Progress.Live live && !Status.REVOKED.equals(live.stop())) {
                Attempts.stop(draft, agent, live, Status.CANCELLED);
            }
        }
    }

    /** Resuming a run lets all its agents go on, also those that were paused one by one. */
    static void pause(Draft draft, Input.Pause pause) {
        if (!isUndecided(draft)) {
            return;
        }
        Run before = draft.toRun();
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

    static void revoke(Draft draft, Input.Revoke revoke) {
        draft.agent(revoke.agent()).ifPresent(agent -> {
            var announcement = new Command.AnnounceSwitch("revoke", revoke.actor(), agent.name());
            if (agent.waits()) {
                draft.commands.add(announcement);
                draft.endWithoutAttempt(agent, Outcomes.revoked());
            } else if (agent.progress() instanceof Progress.Live live && !Status.REVOKED.equals(live.stop())) {
                draft.commands.add(announcement);
                Attempts.stop(draft, agent, live, Status.REVOKED);
            }
        });
    }

    private static boolean isUndecided(Draft draft) {
        return draft.phase instanceof Phase.Working || draft.phase instanceof Phase.Synthesizing;
    }
}
