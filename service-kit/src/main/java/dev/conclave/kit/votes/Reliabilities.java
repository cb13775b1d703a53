package dev.conclave.kit.votes;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How often each model is right, learnt from who agreed with whom, and from labels where there are any. It is Dawid and
 * Skene's method with one reliability for each model: a model that is not right gives one of a few wrong answers.
 *
 * @param byModel has only the models that were seen often enough
 */
public record Reliabilities(Map<String, Double> byModel) {
    /** How many wrong answers a task is taken to have. */
    private static final int WRONG_ANSWERS = 4;

    /** What is assumed of a model, as if from that many votes. */
    private static final double USUAL_RELIABILITY = 0.6;

    private static final int USUAL_VOTES = 4;

    private static final int ITERATIONS = 30;
    private static final int MIN_VOTES = 30;

    /** Models share mistakes, so their agreement is worth only this part of what independence would make it. */
    private static final double INDEPENDENCE = 0.5;

    /** The history has each vote with how often it occurred. */
    public static Reliabilities learn(Map<List<VoteSide>, Long> history) {
        var votes = new LinkedHashMap<>(history);
        votes.keySet().removeIf(vote -> !VoteSide.teaches(vote));
        var learnt = new Reliabilities(Map.of());
        for (int i = 0; i < ITERATIONS; i++) {
            learnt = learnt.refinedBy(votes);
        }
        return learnt;
    }

    public double of(String model) {
        return byModel.getOrDefault(model, USUAL_RELIABILITY);
    }

    /** A model that does no better than a guess has no say, but its answer is not held against its side. */
    public double weightOf(String model) {
        return Math.max(0, Math.log(WRONG_ANSWERS * of(model) / (1 - of(model))));
    }

    public double support(VoteSide side) {
        return side.shares().entrySet().stream()
                .mapToDouble(member -> member.getValue() * weightOf(member.getKey()))
                .sum();
    }

    /** The chance that the first side is right. */
    public double probabilityOfFirst(List<VoteSide> vote) {
        return chances(vote, INDEPENDENCE)[0];
    }

    /** One step of expectation and maximisation. */
    private Reliabilities refinedBy(Map<List<VoteSide>, Long> votes) {
        var right = new HashMap<String, Double>();
        var seen = new TreeMap<String, Double>();
        votes.forEach((vote, times) -> {
            double[] chances = chances(vote, 1);
            for (int i = 0; i < vote.size(); i++) {
                Boolean label = vote.get(i).right();
                double chance = label == null ? chances[i] : label ? 1 : 0;
                vote.get(i).shares().forEach((model, share) -> {
                    right.merge(model, times * share * chance, Double::sum);
                    seen.merge(model, times * share, Double::sum);
                });
            }
        });
        seen.values().removeIf(count -> Math.round(count) < MIN_VOTES);
        seen.replaceAll((model, count) ->
                (right.getOrDefault(model, 0.0) + USUAL_RELIABILITY * USUAL_VOTES) / (count + USUAL_VOTES));
        return new Reliabilities(seen);
    }

    /** For each side, the chance that it is right. What is left over is the chance that nobody is. */
    private double[] chances(List<VoteSide> vote, double independence) {
        double[] supports =
                vote.stream().mapToDouble(side -> independence * support(side)).toArray();
        double most = Arrays.stream(supports).max().orElse(0);
        double[] odds =
                Arrays.stream(supports).map(support -> Math.exp(support - most)).toArray();
        double total = Math.max(1, WRONG_ANSWERS + 1 - vote.size()) * Math.exp(-most)
                + Arrays.stream(odds).sum();
        return Arrays.stream(odds).map(each -> each / total).toArray();
    }
}
