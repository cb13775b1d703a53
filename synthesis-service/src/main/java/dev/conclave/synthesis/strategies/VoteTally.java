package dev.conclave.synthesis.strategies;

import dev.conclave.kit.votes.VoteSide;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.LargeValue;
import dev.conclave.synthesis.answers.AnswerReader;
import dev.conclave.synthesis.answers.Stance;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The count of a vote.
 *
 * @param sides the groups of agents that agree, the winning one first; never empty
 * @param seats all agents, also those with no answer
 * @param voters the agents on any side
 */
record VoteTally(List<Side> sides, int seats, List<Candidate> voters, VoteWeights weights) {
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

        List<Candidate> agents() {
            return ballots.stream().map(Ballot::agent).toList();
        }

        int tier() {
            return agents().stream()
                    .mapToInt(agent -> Objects.requireNonNullElse(agent.getTier(), 1))
                    .max()
                    .orElse(1);
        }

        String names() {
            return Wording.names(agents());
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
        VoteWeights weights = VoteWeights.of(panel.request());
        List<Candidate> voters = panel.answers();
        var support = new IdentityHashMap<Side, Double>();
        sides.forEach(side -> support.put(side, weights.support(side.agents(), voters)));
        Comparator<Side> order = Comparator.<Side>comparingDouble(side -> support.getOrDefault(side, 0.0))
                .thenComparingInt(Side::tier)
                .thenComparingDouble(Side::confidence)
                .reversed();
        return new VoteTally(sides.stream().sorted(order).toList(), panel.size(), voters, weights);
    }

    List<VoteSide> byModel() {
        return sides.stream()
                .map(side -> VoteWeights.sideOf(side.agents(), voters))
                .toList();
    }

    /** Whether the winners stay ahead whatever those agents answer, and whether they answer or not. */
    boolean isSafeFrom(List<Candidate> outstanding) {
        List<Candidate> all =
                Stream.concat(voters.stream(), outstanding.stream()).toList();
        List<Candidate> core = core();
        List<Candidate> splinter = winners().agents().stream()
                .filter(agent -> !core.contains(agent))
                .toList();
        double lead = weights.support(core, all);
        return Stream.concat(Stream.of(splinter), sides.stream().skip(1).map(Side::agents))
                .allMatch(rival -> weights.support(
                                Stream.concat(rival.stream(), outstanding.stream())
                                        .toList(),
                                all)
                        < lead);
    }

    /** Whether the consensus is at least moderate, and stays so when that many more agents take their seats. */
    boolean hasConsensus(int further) {
        return !isTied()
                && !isWonByWeight()
                && 5 * (further == 0 ? winners().votes() : core().size()) >= 3 * (seats + further);
    }

    /** The most winners that no later answer can part. "5" sides with "5 km" only until someone says "5 m". */
    private List<Candidate> core() {
        return Collections.max(
                winners().ballots().stream()
                        .collect(Collectors.groupingBy(
                                ballot -> ballot.stance().unit(),
                                LinkedHashMap::new,
                                Collectors.mapping(Ballot::agent, Collectors.toList())))
                        .values(),
                Comparator.comparingInt(List::size));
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
        return sides.size() > 1
                && weights.support(sides.get(1).agents(), voters)
                        == weights.support(winners().agents(), voters);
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
