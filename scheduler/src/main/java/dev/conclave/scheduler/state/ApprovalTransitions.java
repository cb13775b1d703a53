package dev.conclave.scheduler.state;

import java.util.List;

/** Questions to a run's owner about hosts, and the rulings that end them. A host is asked for once in a run. */
public final class ApprovalTransitions {
    /** An agent that tries host after host cannot flood its owner. Further hosts are denied at once. */
    static final int MAX_QUESTIONS = 20;

    public static final int MAX_RULINGS = 200;

    private static final String TIME_OUT = "conclave:timeout";

    private ApprovalTransitions() {}

    static void ask(RunDraft draft, Input.HostHeld held) {
        draft.ifLive(held.agent(), held.attempt(), (agent, _) -> {
            var wait = new HostQuestion.Wait(agent.name(), agent.attempt(), draft.now);
            var fresh = new HostQuestion(
                    held.host(), held.port(), draft.now.plusSeconds(draft.terms.askSeconds()), null, List.of(wait));
            if (draft.rulings.stream().anyMatch(ruling -> ruling.covers(fresh.entry()))) {
                return;
            }
            if (draft.questions.stream()
                    .anyMatch(known -> known.isOpen() && known.entry().equals(fresh.entry()))) {
                draft.questions.replaceAll(known -> known.isOpen()
                                && known.entry().equals(fresh.entry())
                                && known.waits().stream().noneMatch(other -> other.isOf(agent))
                        ? known.with(wait)
                        : known);
            } else if (draft.questions.size() < MAX_QUESTIONS) {
                draft.questions.add(fresh);
                draft.commands.add(new Command.AnnounceQuestion(fresh));
            }
        });
    }

    static void rule(RunDraft draft, Input.RuleOnHost order) {
        if (SwitchTransitions.isUndecided(draft) && draft.rulings.size() < MAX_RULINGS) {
            record(draft, order.ruling(), order.actor());
        }
    }

    static void expire(RunDraft draft) {
        for (HostQuestion question : List.copyOf(draft.questions)) {
            if (question.isOpen() && !draft.now.isBefore(question.expiresAt())) {
                record(draft, new HostRuling(question.entry(), false), TIME_OUT);
            }
        }
    }

    /** The later ruling replaces each that it covers, and an allowance also a denial that would hide it. */
    private static void record(RunDraft draft, HostRuling ruling, String actor) {
        List<HostRuling> before = List.copyOf(draft.rulings);
        draft.rulings.removeIf(earlier -> !earlier.equals(ruling)
                && (ruling.covers(earlier.entry())
                        || (ruling.allowed() && !earlier.allowed() && earlier.covers(ruling.entry()))));
        if (!draft.rulings.contains(ruling)) {
            draft.rulings.add(ruling);
        }
        draft.questions.replaceAll(question ->
                question.isOpen() && ruling.covers(question.entry()) ? question.answered(draft.now) : question);
        if (!draft.rulings.equals(before)) {
            draft.commands.add(new Command.AnnounceRuling(ruling, actor));
        }
    }
}
