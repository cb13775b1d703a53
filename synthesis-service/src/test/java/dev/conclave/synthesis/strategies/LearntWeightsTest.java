package dev.conclave.synthesis.strategies;

import static dev.conclave.synthesis.strategies.Panels.agent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.votes.Reliabilities;
import dev.conclave.kit.votes.VoteSide;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** On made-up tasks whose right answer is 0. */
class LearntWeightsTest {
    private final Random random = new Random(7);

    @Test
    void shouldTrustTheBestModelOverTwoWeakOnesFromAgreementAlone() {
        List<SynthesisRequested> history = history(600, 0.95, 0.3, 0.3, 0.5);

        Result result =
                vote(history, Panels.answering("voting", "1", "2", "2", "3")).getResult();
        Result unanimous =
                vote(history, Panels.answering("voting", "1", "1", "1", "1")).getResult();

        assertThat(result.getWinner()).isEqualTo("agent1");
        assertThat(result.getSummary().toString()).contains("by the learnt weights");
        assertThat(weightOf("agent1", result)).isGreaterThan(weightOf("agent4", result));
        assertThat(result.getProbability()).isPositive().isLessThan(unanimous.getProbability());
    }

    @Test
    void shouldBeAPlainVoteWithLittleHistoryOrModelsOfLikeStrength() {
        SynthesisRequested split = Panels.answering("voting", "1", "2", "3");
        split.getCandidates().getLast().setConfidence(90);

        for (List<SynthesisRequested> history : List.of(history(20, 0.95, 0.5, 0.3), history(600, 0.75, 0.7, 0.7))) {
            Result result = vote(history, split).getResult();

            assertThat(result.getWinner()).isEqualTo("agent3");
            assertThat(weightOf("agent3", result)).isEqualTo(weightOf("agent1", result));
        }
    }

    @Test
    void shouldNotLetReplicasOutvoteABetterModelByAgreeingWithThemselves() {
        List<SynthesisRequested> history = IntStream.range(0, 600)
                .mapToObj(_ -> withReplicas(answer(0.9), answer(0.6), answer(0.4)))
                .toList();

        Result result = vote(history, withReplicas("1", "2", "3")).getResult();

        assertThat(result.getWinner()).isEqualTo("strong");
    }

    @Test
    void shouldBelieveLabelsOverAgreement() {
        List<VoteSide> vote =
                List.of(new VoteSide(Map.of("a", 1.0, "b", 1.0), false), new VoteSide(Map.of("c", 1.0), true));

        Reliabilities learnt = Reliabilities.learn(Map.of(vote, 40L));

        assertThat(learnt.weightOf("c")).isGreaterThan(learnt.weightOf("a") + learnt.weightOf("b"));
    }

    @Test
    void shouldLearnNothingFromAModelThatOnlyAgreesWithItself() {
        assertThat(Reliabilities.learn(Map.of(List.of(new VoteSide(Map.of("a", 1.0), null)), 500L))
                        .byModel())
                .isEmpty();
    }

    private static SynthesisCompleted vote(List<SynthesisRequested> history, SynthesisRequested request) {
        request.setReliabilities(WeightLearner.reliabilitiesIn(history));
        return Panels.answer(request);
    }

    private static double weightOf(String model, Result result) {
        return Json.MAPPER.readTree(result.getWeights()).path(model).doubleValue();
    }

    private static SynthesisRequested withReplicas(String strong, String middling, String weak) {
        Candidate.Builder[] agents = {
            agent("weak-1", weak).setModel("weak"),
            agent("weak-2", weak).setModel("weak"),
            agent("weak-3", weak).setModel("weak"),
            agent("middling", middling),
            agent("strong", strong)
        };
        return Panels.request("voting", agents);
    }

    private List<SynthesisRequested> history(int tasks, double... reliabilities) {
        return IntStream.range(0, tasks)
                .mapToObj(_ -> Panels.answering(
                        "voting",
                        IntStream.range(0, reliabilities.length)
                                .mapToObj(i -> answer(reliabilities[i]))
                                .toArray(String[]::new)))
                .toList();
    }

    private String answer(double reliability) {
        return random.nextDouble() < reliability ? "0" : Integer.toString(1 + random.nextInt(4));
    }
}
