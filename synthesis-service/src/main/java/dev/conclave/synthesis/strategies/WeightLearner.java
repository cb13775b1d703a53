package dev.conclave.synthesis.strategies;

import dev.conclave.kit.votes.Reliabilities;
import dev.conclave.schemas.SynthesisRequested;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Learns from answers that come in a file. A server learns from its stored runs instead. */
public final class WeightLearner {
    private WeightLearner() {}

    /** What a request's {@code reliabilities} take. The texts of the history must be inline. */
    public static Map<String, Double> reliabilitiesIn(List<SynthesisRequested> history) {
        return Reliabilities.learn(history.stream()
                        .map(request -> new SynthesisRound("", request, Object::toString))
                        .filter(panel -> !panel.answers().isEmpty())
                        .collect(Collectors.groupingBy(
                                panel -> VoteTally.of(panel).byModel(), LinkedHashMap::new, Collectors.counting())))
                .byModel();
    }
}
