package dev.conclave.synthesis.strategies;

import static dev.conclave.synthesis.strategies.Panels.agent;
import static dev.conclave.synthesis.strategies.Panels.answer;
import static dev.conclave.synthesis.strategies.Panels.answering;
import static dev.conclave.synthesis.strategies.Panels.failed;
import static dev.conclave.synthesis.strategies.Panels.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VotingStrategyTest {
    @Test
    void shouldCompareAnswersOfVeryManyItemsWithoutParsingThem() {
        String vast = "[" + "{},".repeat(300_000) + "{}]";

        SynthesisCompleted answer = Panels.answer(Panels.answering("voting", vast.replace(",", ", "), vast, vast));

        assertThat(answer.getResult().getWinner()).isEqualTo("agent2");
    }

    @Test
    void shouldGiveTheWinnersWholeAnswerAndListTheDissent() {
        SynthesisCompleted completed = answer(answering("voting", "35", "Half of 7.\nThe answer is 3.5", "7/2"));

        assertThat(completed.getSucceeded()).isTrue();
        assertThat(completed.getResult())
                .isEqualTo(Result.newBuilder()
                        .setStrategy("voting")
                        .setFinalAnswer("Half of 7.\nThe answer is 3.5")
                        .setWinner("agent2")
                        .setConfidence(67)
                        .setConsensusLevel("moderate")
                        .setSummary("2 of 3 agents gave this answer: agent2, agent3.")
                        .setDissentingViews(List.of("agent1: 35"))
                        .setGroups(List.of(List.of("agent2", "agent3"), List.of("agent1")))
                        .setAgentCount(3)
                        .setAnswered(3)
                        .build());
    }

    @ParameterizedTest
    @CsvSource({"100,strong", "80,strong", "79,moderate", "60,moderate", "59,weak", "40,weak", "39,deadlock"})
    void shouldGradeTheWinnersShare(int votes, String level) {
        String[] answers =
                IntStream.range(0, 100).mapToObj(i -> i < votes ? "x" : "" + i).toArray(String[]::new);

        Result result = answer(answering("voting", answers)).getResult();

        assertThat(result.getConsensusLevel()).isEqualTo(level);
        assertThat(result.getConfidence()).isEqualTo(votes);
    }

    @Test
    void shouldBreakATieByConfidenceAndThenByOrder() {
        Result confident = answer(request(
                        "voting",
                        agent("a", "1").setConfidence(95),
                        agent("b", "1").setConfidence(5),
                        agent("c", "2"),
                        agent("d", "2").setConfidence(60)))
                .getResult();
        Result first = answer(answering("voting", "2", "1", "1", "2")).getResult();

        assertThat(confident.getWinner()).isEqualTo("d");
        assertThat(confident.getConsensusLevel()).isEqualTo("deadlock");
        assertThat(confident.getSummary()).asString().contains("more confident");
        assertThat(first.getWinner()).isEqualTo("agent1");
        assertThat(first.getSummary()).asString().contains("first in order");
    }

    @Test
    void shouldCountAFailedAgentAgainstTheShareAndNeverAsAVote() {
        Result result = answer(request(
                        "voting",
                        failed("a", "model_error", "Overloaded").setAnswer("7"),
                        agent("b", "7").setStatus("cancelled"),
                        agent("c", " "),
                        agent("d", "8")))
                .getResult();

        assertThat(result.getWinner()).isEqualTo("d");
        assertThat(result.getConfidence()).isEqualTo(25);
        assertThat(result.getDissentingViews()).isEmpty();
        assertThat(result.getSummary())
                .asString()
                .contains("a failed (model_error: Overloaded).", "b was cancelled.", "c gave an empty answer.");
    }

    @Test
    void shouldVoteOnCheckedOutputsRatherThanOnWords() {
        Result result = answer(request(
                        "voting",
                        agent("a", "Done").setOutput("{\"x\": 2}"),
                        agent("b", null).setOutput("{\"x\": 1, \"y\": 2}"),
                        agent("c", "Done").setOutput("{\"y\": 2.0, \"x\": 1}")))
                .getResult();

        assertThat(result.getFinalAnswer()).isEqualTo("{\"x\": 1, \"y\": 2}");
        assertThat(result.getDissentingViews()).containsExactly("a: {\"x\":2}");
    }

    @Test
    void shouldAdviseAChairmanForProseAndBoundTheDissent() {
        String[] essays = IntStream.range(0, 200)
                .mapToObj(i -> "There is much to be said for this plan. ".repeat(30) + i)
                .toArray(String[]::new);

        Result result = answer(answering("voting", essays)).getResult();

        assertThat(result.getSummary()).asString().contains("a chairman would serve better");
        assertThat(result.getRecommendation()).asString().contains("chairman");
        assertThat(result.getDissentingViews())
                .hasSize(20)
                .endsWith("… and 180 more")
                .allSatisfy(view -> assertThat(view).asString().hasSizeLessThan(220));
    }

    @Test
    void shouldCompareHugeAnswersByTheirHash() {
        long bytes = SynthesisRound.MAX_READ_BYTES + 1L;

        Result result = answer(request(
                        "voting",
                        agent("a", new LargeValue("same start", "1", bytes)),
                        agent("b", new LargeValue("same start", "2", bytes)),
                        agent("c", new LargeValue("same start", "2", bytes))))
                .getResult();

        assertThat(result.getFinalAnswer()).isEqualTo(new LargeValue("same start", "2", bytes));
    }

    @ParameterizedTest
    @ValueSource(strings = {"voting", "chairman", "summary", "custom", "none"})
    void shouldFailWithTheReasonsWhenNoAgentSucceeded(String strategy) {
        SynthesisCompleted completed = answer(request(strategy, failed("a", "timeout", "Ran for 600 s")));

        assertThat(completed.getSucceeded()).isFalse();
        assertThat(completed.getJudges()).isEmpty();
        assertThat(completed.getResult().getSummary()).asString().contains("a failed (timeout: Ran for 600 s)");
    }

    @Test
    void shouldChooseNothingWithNoneAndSucceedIfAnyAgentDid() {
        SynthesisCompleted completed = answer(request("none", agent("a", ""), failed("b", "exit_code", "1")));

        assertThat(completed.getSucceeded()).isTrue();
        assertThat(completed.getResult())
                .extracting(Result::getFinalAnswer, Result::getWinner, Result::getConsensusLevel, Result::getAnswered)
                .containsExactly(null, null, "none", 1);
    }

    @Test
    void shouldFailOnAStrategyThatItDoesNotKnow() {
        SynthesisCompleted completed = answer(answering("lottery", "1"));

        assertThat(completed.getSucceeded()).isFalse();
        assertThat(completed.getResult().getSummary()).asString().contains("'lottery'");
    }
}
