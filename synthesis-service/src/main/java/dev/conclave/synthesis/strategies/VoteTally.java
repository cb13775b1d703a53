package dev.conclave.synthesis.strategies;

import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.LargeValue;
import dev.conclave.synthesis.answers.AnswerReader;
import dev.conclave.synthesis.answers.Stance;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * The count of a vote.
 *
 * @param sides the groups of agents that agree, the winning one first; never empty
 * @param seats all agents, also those with no answer
 * @param support what a side counts for: its votes, or their weight
 */
record VoteTally(List<Side> sides, int seats, ToDoubleFunction<Side> support) {
    private static final int UNSTATED = -1;

    record Ballot(Candidate agent, Stance stance) {
        int confidence() {
            return Objects.requireNonNullElse(agent.getConfidence(), UNSTATED);
        }
    }

    /** Its ballots are in the order of the run file. */
    record Side(List<Ballot> ballots) {
        int votes() {
            return ballots.size();
        }

        /** The mean of the confidences that were stated. */
        double confidence() {
            return ballots.stream()
                    .mapToInt(Ballot::confidence)
                    .filter(confidence -> confidence != UNSTATED)
                    .average()
                    .orElse(UNSTATED);
        }

        /** The first of the most confident. */
        Ballot speaker() {
            return Collections.max(ballots, Comparator.comparingInt(Ballot::confidence));
        }

        String names() {
            return Wording.names(ballots.stream().map(Ballot::agent).toList());
        }
    }

    static VoteTally of(SynthesisRound panel) {
        var reader = new AnswerReader(panel.task());
        List<Ballot> ballots = panel.answers().stream()
                .map(agent -> new Ballot(agent, stance(agent, panel, reader)))
                .toList();
        List<Stance> stances = ballots.stream().map(Ballot::stance).toList();
        // Grouping and sorting both keep the order, which is the last tie-break.
        List<Side> sides = ballots.stream()
                .collect(Collectors.groupingBy(
                        ballot -> ballot.stance().sideAmong(stances), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(Side::new)
                .toList();
        return ranked(sides, panel.size(), Side::votes);
    }

    /** The same ballots, counted by weight. */
    VoteTally weighed(ToDoubleFunction<Side> weight) {
        return ranked(sides, seats, weight);
    }

    private static VoteTally ranked(List<Side> sides, int seats, ToDoubleFunction<Side> support) {
        Comparator<Side> order = Comparator.comparingDouble(support)
                .thenComparingDouble(Side::confidence)
                .reversed();
        return new VoteTally(sides.stream().sorted(order).toList(), seats, support);
    }

    /** Whether weights decided where a count of heads would not have. */
    boolean isWonByWeight() {
        return !isTied()
                && sides.stream()
                        .skip(1)
                        .anyMatch(side -> side.votes() >= winners().votes());
    }

    Side winners() {
        return sides.getFirst();
    }

    boolean isTied() {
        return sides.size() > 1 && support.applyAsDouble(sides.get(1)) == support.applyAsDouble(winners());
    }

    int percent() {
        return Math.round(100f * winners().votes() / seats);
    }

    String consensus() {
        int fifths = isTied() || isWonByWeight() ? 0 : 5 * winners().votes() / seats;
        return switch (fifths) {
            case 4, 5 -> "strong";
            case 3 -> "moderate";
            case 2 -> "weak";
            default -> "deadlock";
        };
    }

    private static Stance stance(Candidate agent, SynthesisRound panel, AnswerReader reader) {
        Object output = agent.getOutput();
        Object field = output == null ? SynthesisRound.answerOf(agent) : output;
        if (field instanceof LargeValue large && SynthesisRound.isTooLarge(large)) {
            return Stance.of(Stance.Kind.TEXT, large.getSha256(), large.getPreview());
        }
        String text = panel.text(field);
        if (SynthesisRound.isTooIntricate(text)) {
            return Stance.of(Stance.Kind.TEXT, text, text);
        }
        return output == null ? reader.read(text) : reader.readOutput(text);
    }
}
