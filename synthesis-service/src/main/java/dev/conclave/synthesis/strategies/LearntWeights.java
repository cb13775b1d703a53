package dev.conclave.synthesis.strategies;

import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How far to trust each model, learnt from who agreed with whom in earlier votes and from no labels. It is Dawid and
 * Skene's method with one reliability for each model: a model that is not right gives one of a few wrong answers.
 *
 * <p>Replicas of a model share its weight, so that agreeing with itself earns a model nothing.
 */
public final class LearntWeights {
    /** How many wrong answers a task is taken to have. */
    private static final int WRONG_ANSWERS = 4;

    /** What is assumed of a model, as if from that many votes. */
    private static final double USUAL_RELIABILITY = 0.6;

    private static final int USUAL_VOTES = 4;
    private static final int ITERATIONS = 30;
    private static final int MIN_VOTES = 30;

    /** Models of like strength differ by this much through shared mistakes alone, and weights then do harm. */
    private static final double MIN_SPREAD = 0.15;

    /** Models share mistakes, so their agreement is worth only this part of what independence would make it. */
    private static final double INDEPENDENCE = 0.5;

    private final Map<String, Double> reliabilities;

    private LearntWeights(Map<String, Double> reliabilities) {
        this.reliabilities = reliabilities;
    }

    /** The requests' texts must be inline. */
    public static LearntWeights from(List<SynthesisRequested> history) {
        List<List<Map<String, Double>>> votes = history.stream()
                .map(request -> new SynthesisRound("", request, Object::toString))
                .filter(panel -> !panel.answers().isEmpty())
                .map(panel -> shares(VoteTally.of(panel).sides()))
                .toList();
        var weights = new LearntWeights(Map.of());
        for (int i = 0; i < ITERATIONS; i++) {
            weights = weights.refinedBy(votes);
        }
        return weights;
    }

    /** The vote on a request whose texts are inline. */
    public SynthesisCompleted vote(SynthesisRequested request) {
        var panel = new SynthesisRound("", request, Object::toString);
        if (panel.answers().isEmpty()) {
            return StrategySelector.answer("", request, Object::toString);
        }
        VoteTally plain = VoteTally.of(panel);
        List<Map<String, Double>> shares = shares(plain.sides());
        var used = new TreeMap<String, Double>();
        shares.forEach(side -> side.keySet().forEach(model -> used.put(model, reliability(model))));
        boolean alike = Collections.max(used.values()) - Collections.min(used.values()) < MIN_SPREAD;
        double mean = used.values().stream().mapToDouble(p -> p).average().orElseThrow();
        used.replaceAll((_, reliability) -> alike ? mean : reliability);
        var applied = new LearntWeights(used);
        VoteTally tally = alike
                ? plain
                : plain.weighed(side -> applied.support(shares.get(plain.sides().indexOf(side))));
        double probability = applied.chances(shares, INDEPENDENCE)[plain.sides().indexOf(tally.winners())];
        var stated = new TreeMap<String, Double>();
        used.forEach((model, reliability) -> stated.put(model, rounded(weight(reliability))));
        return panel.succeed(VotingStrategy.result(panel, tally)
                .setProbability(rounded(probability))
                .setWeights(Json.MAPPER.writeValueAsString(stated)));
    }

    /** One step of expectation and maximisation. A model that was seen too seldom is left as usual. */
    private LearntWeights refinedBy(List<List<Map<String, Double>>> votes) {
        var right = new HashMap<String, Double>();
        var seen = new HashMap<String, Double>();
        for (List<Map<String, Double>> sides : votes) {
            double[] chances = chances(sides, 1);
            for (int i = 0; i < sides.size(); i++) {
                double chance = chances[i];
                sides.get(i).forEach((model, share) -> {
                    right.merge(model, share * chance, Double::sum);
                    seen.merge(model, share, Double::sum);
                });
            }
        }
        seen.values().removeIf(count -> Math.round(count) < MIN_VOTES);
        seen.replaceAll((model, count) ->
                (right.getOrDefault(model, 0.0) + USUAL_RELIABILITY * USUAL_VOTES) / (count + USUAL_VOTES));
        return new LearntWeights(seen);
    }

    /** For each side, the chance that it is right. What is left over is the chance that nobody is. */
    private double[] chances(List<Map<String, Double>> sides, double independence) {
        double[] chances =
                sides.stream().mapToDouble(side -> independence * support(side)).toArray();
        double most = 0;
        for (double support : chances) {
            most = Math.max(most, support);
        }
        double total = Math.max(1, WRONG_ANSWERS + 1 - sides.size()) * Math.exp(-most);
        for (int i = 0; i < chances.length; i++) {
            chances[i] = Math.exp(chances[i] - most);
            total += chances[i];
        }
        for (int i = 0; i < chances.length; i++) {
            chances[i] /= total;
        }
        return chances;
    }

    private double support(Map<String, Double> side) {
        return side.entrySet().stream()
                .mapToDouble(member -> member.getValue() * weight(reliability(member.getKey())))
                .sum();
    }

    private double reliability(String model) {
        return reliabilities.getOrDefault(model, USUAL_RELIABILITY);
    }

    /** A model that does no better than a guess has no say, but its answer is not held against its side. */
    private static double weight(double reliability) {
        return Math.max(0, Math.log(WRONG_ANSWERS * reliability / (1 - reliability)));
    }

    /** For each side, the part of each model's answers that are on it. */
    private static List<Map<String, Double>> shares(List<VoteTally.Side> sides) {
        Map<String, Long> replicas = sides.stream()
                .flatMap(side -> side.ballots().stream())
                .collect(Collectors.groupingBy(ballot -> modelOf(ballot.agent()), Collectors.counting()));
        return sides.stream()
                .<Map<String, Double>>map(side -> side.ballots().stream()
                        .map(ballot -> modelOf(ballot.agent()))
                        .collect(Collectors.toMap(
                                model -> model,
                                model -> 1.0 / replicas.getOrDefault(model, 1L),
                                Double::sum,
                                TreeMap::new)))
                .toList();
    }

    private static String modelOf(Candidate agent) {
        return Objects.requireNonNullElse(agent.getModel(), agent.getAgent());
    }

    private static double rounded(double number) {
        return Math.round(number * 1000) / 1000.0;
    }
}
