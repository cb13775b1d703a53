package dev.conclave.synthesis.strategies;

import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.synthesis.answers.Stance;

/** The answer that most agents gave wins. */
final class VotingStrategy {
    private VotingStrategy() {}

    static SynthesisCompleted decide(SynthesisRound panel) {
        VoteTally tally = VoteTally.of(panel);
        Result.Builder result = vote(
                panel,
                tally,
                "",
                "Use the chairman strategy: it can weigh long answers, which a vote only compares whole.");
        return panel.succeed(tally.weights().explain(result, tally));
    }

    /** Decides in the place of a chairman, and says why first. */
    static SynthesisCompleted standIn(SynthesisRound panel, String reason) {
        return panel.succeed(
                vote(
                        panel,
                        VoteTally.of(panel),
                        reason + ", so voting decided. ",
                        "Run again when the chairman can answer: it can weigh long answers, which a vote only compares whole."));
    }

    private static Result.Builder vote(SynthesisRound panel, VoteTally tally, String preface, String adviceOnProse) {
        Candidate winner = tally.winners().speaker().agent();
        int prose = tally.sides().stream()
                .filter(side -> side.speaker().stance().kind() == Stance.Kind.PROSE)
                .mapToInt(VoteTally.Side::votes)
                .sum();
        boolean needsChairman = prose > 0 && tally.sides().size() > 1;
        String unread = needsChairman
                ? " No final answer was found in " + Wording.count(prose, "long answer")
                        + "; a chairman would serve better."
                : "";
        return panel.result()
                .setStrategy("voting")
                .setFinalAnswer(SynthesisRound.answerOf(winner))
                .setWinner(winner.getAgent())
                .setConfidence(tally.percent())
                .setGroups(tally.sides().stream()
                        .map(side ->
                                side.agents().stream().map(Candidate::getAgent).toList())
                        .toList())
                .setConsensusLevel(tally.consensus())
                .setSummary(preface + outcome(tally) + panel.absences() + unread)
                .setDissentingViews(Wording.list(tally.sides().stream()
                        .skip(1)
                        .map(side ->
                                side.names() + ": " + side.speaker().stance().shown())
                        .toList()))
                .setRecommendation(needsChairman ? adviceOnProse : null);
    }

    private static String outcome(VoteTally tally) {
        VoteTally.Side winners = tally.winners();
        String count = winners.votes() + " of " + Wording.count(tally.seats(), "agent") + " gave this answer: "
                + winners.names() + ".";
        if (tally.isWonByWeight()) {
            return count + " It won by the " + (tally.weights() instanceof VoteWeights.Learnt ? "learnt " : "")
                    + "weights, not by the count.";
        }
        if (!tally.isTied()) {
            return count;
        }
        if (winners.tier() > tally.sides().get(1).tier()) {
            return count + " The vote was tied, and went to the later tier.";
        }
        boolean byConfidence = winners.confidence() > tally.sides().get(1).confidence();
        return count + " The vote was tied, and went to the " + (byConfidence ? "more confident." : "first in order.");
    }
}
