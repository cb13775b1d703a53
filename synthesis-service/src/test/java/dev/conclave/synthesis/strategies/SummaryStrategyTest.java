package dev.conclave.synthesis.strategies;

import static dev.conclave.synthesis.strategies.Panels.answer;
import static dev.conclave.synthesis.strategies.Panels.answering;
import static dev.conclave.synthesis.strategies.Panels.failed;
import static dev.conclave.synthesis.strategies.Panels.judged;
import static dev.conclave.synthesis.strategies.Panels.verdict;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import org.junit.jupiter.api.Test;

class SummaryStrategyTest {
    private final SynthesisRequested colours = answering("summary", "red\nand warm", "blue");

    @Test
    void shouldReportWithoutChoosing() {
        assertThat(answer(colours).getJudges().getFirst().getTask())
                .asString()
                .contains("and warm", "blue", "recommendation")
                .doesNotContain("final_answer");

        SynthesisCompleted completed = judged(colours, verdict("""
                {"summary": "They differ", "recommendation": "Mix", "winner": "candidate-1", "final_answer": "red"}"""));

        assertThat(completed.getSucceeded()).isTrue();
        assertThat(completed.getResult())
                .extracting(Result::getSummary, Result::getRecommendation, Result::getWinner, Result::getFinalAnswer)
                .containsExactly("They differ", "Mix", null, null);
    }

    @Test
    void shouldSetTheAnswersSideBySideWithNoModel() {
        colours.setJudgeAvailable(false);

        SynthesisCompleted completed = answer(colours);

        assertThat(completed.getSucceeded()).isTrue();
        assertThat(completed.getResult().getSummary())
                .asString()
                .contains("synthesis.model")
                .endsWith("agent1:\n  red\n  and warm\n\nagent2:\n  blue");
    }

    @Test
    void shouldSetTheAnswersSideBySideWhenTheModelFails() {
        SynthesisCompleted completed =
                judged(answering("summary", "x".repeat(100_000), "blue"), failed("summary", "budget", "Spent"));

        assertThat(completed.getSucceeded()).isTrue();
        assertThat(completed.getResult().getSummary())
                .asString()
                .contains("budget: Spent", "characters cut", "blue")
                .hasSizeLessThan(50_000);
    }

    @Test
    void shouldPassOverFieldsThatItDidNotAskFor() {
        assertThat(judged(colours, verdict("{\"summary\": \"Fine\", \"confidence\": \"high\"}"))
                        .getResult()
                        .getSummary())
                .isEqualTo("Fine");
    }
}
