package dev.conclave.synthesis.strategies;

import static java.util.Objects.requireNonNullElse;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.votes.Reliabilities;
import dev.conclave.kit.votes.VoteSide;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisRequested;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the ballots of one run count for. It is the same in every round, whoever has answered by then. */
sealed interface VoteWeights {
    /** Models of like strength differ by this much through shared mistakes alone, and weights then do harm. */
    double MIN_SPREAD = 0.15;

    /** The weight of a side, when those are all who vote. */
    double support(List<Candidate> side, List<Candidate> voters);

    /** Adds to a vote's result what explains it. */
    Result.Builder explain(Result.Builder result, VoteTally tally);

    static VoteWeights of(SynthesisRequested request) {
        Map<String, Double> learnt = request.getReliabilities();
        if (learnt == null) {
            return new Given(requireNonNullElse(request.getWeights(), Map.of()));
        }
        List<String> models = Stream.of(request.getCandidates(), request.getPending(), request.getReserves())
                .flatMap(List::stream)
                .filter(agent -> agent.getJob() == null)
                .map(VoteWeights::modelOf)
                .toList();
        var known = new Reliabilities(learnt);
        var used = new TreeMap<String, Double>();
        models.forEach(model -> used.put(model, known.of(model)));
        DoubleSummaryStatistics range =
                used.values().stream().mapToDouble(each -> each).summaryStatistics();
        // Counting heads would let replicas outvote a model that is known to be better, however slightly.
        boolean countsHeads = models.stream().noneMatch(learnt::containsKey)
                || (used.size() == models.size() && range.getMax() - range.getMin() < MIN_SPREAD);
        if (countsHeads) {
            used.replaceAll((_, _) -> range.getAverage());
        }
        return new Learnt(new Reliabilities(used), countsHeads);
    }

    static String modelOf(Candidate agent) {
        return requireNonNullElse(agent.getModel(), agent.getAgent());
    }

    static VoteSide sideOf(List<Candidate> side, List<Candidate> voters) {
        return VoteSide.of(
                side.stream().map(VoteWeights::modelOf).toList(),
                voters.stream().map(VoteWeights::modelOf).toList(),
                null);
    }

    /** Each agent's own, and 1 for an agent that has none. */
    record Given(Map<String, Double> byAgent) implements VoteWeights {
        @Override
        public double support(List<Candidate> side, List<Candidate> voters) {
            return rounded(
                    side.stream()
                            .mapToDouble(agent -> byAgent.getOrDefault(agent.getAgent(), 1.0))
                            .sum(),
                    1e9);
        }

        @Override
        public Result.Builder explain(Result.Builder result, VoteTally tally) {
            return byAgent.isEmpty()
                    ? result
                    : result.setWeights(Json.MAPPER.writeValueAsString(new TreeMap<>(byAgent)));
        }
    }

    /** Replicas of a model share its weight, so that agreeing with itself earns a model nothing. */
    record Learnt(Reliabilities models, boolean countsHeads) implements VoteWeights {
        @Override
        public double support(List<Candidate> side, List<Candidate> voters) {
            return countsHeads ? side.size() : rounded(models.support(sideOf(side, voters)), 1e9);
        }

        @Override
        public Result.Builder explain(Result.Builder result, VoteTally tally) {
            var stated = new TreeMap<String, Double>();
            models.byModel().keySet().forEach(model -> stated.put(model, rounded(models.weightOf(model), 1e3)));
            return result.setProbability(rounded(models.probabilityOfFirst(tally.byModel()), 1e3))
                    .setWeights(Json.MAPPER.writeValueAsString(stated));
        }
    }

    /** Sums that differ only in the order of their terms must tie. */
    private static double rounded(double number, double scale) {
        return Math.round(number * scale) / scale;
    }
}
