package dev.conclave.synthesis.strategies;

import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.SynthesisCompleted;
import java.util.List;
import java.util.stream.Stream;

/** Answers a round that comes while agents are still at work: can they be spared? */
final class EarlyStop {
    private EarlyStop() {}

    static SynthesisCompleted decide(SynthesisRound panel) {
        if (!panel.isVerified()) {
            return panel.completed()
                    .setSettled(!panel.answers().isEmpty() && isVoteSettled(panel))
                    .build();
        }
        var checks = new CheckJobs(panel);
        return checks.results().stream().anyMatch(entry -> entry.outcome() == CheckedCandidate.Outcome.PASSED)
                ? panel.completed().setSettled(true).build()
                : panel.ask(checks.wanted());
    }

    /** Stopping must not decide whether a later tier starts either, unless that tier could change nothing. */
    private static boolean isVoteSettled(SynthesisRound panel) {
        VoteTally tally = VoteTally.of(panel);
        List<Candidate> pending = panel.request().getPending();
        return tally.isSafeFrom(Stream.concat(pending.stream(), panel.request().getReserves().stream())
                        .toList())
                || (tally.isSafeFrom(pending) && tally.hasConsensus(pending.size()));
    }
}
