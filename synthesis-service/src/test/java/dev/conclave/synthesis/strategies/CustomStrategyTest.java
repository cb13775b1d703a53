package dev.conclave.synthesis.strategies;

import static dev.conclave.synthesis.strategies.Panels.agent;
import static dev.conclave.synthesis.strategies.Panels.answer;
import static dev.conclave.synthesis.strategies.Panels.failed;
import static dev.conclave.synthesis.strategies.Panels.judged;
import static dev.conclave.synthesis.strategies.Panels.request;
import static dev.conclave.synthesis.strategies.Panels.verdict;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CustomStrategyTest {
    private final SynthesisRequested colours =
            request("custom", agent("a", "red").setOutput("{\"hue\": 0}"), failed("b", "timeout", "late"));

    @Test
    void shouldGiveTheJudgeTheTaskAndEveryResult() {
        JudgeRequest judge = answer(colours).getJudges().getFirst();

        assertThat(judge.getTask()).isEqualTo("Work it out");
        assertThat(Json.MAPPER.readTree(judge.getPreviousResults().toString())).isEqualTo(Json.MAPPER.readTree("""
                [{"name": "a", "agent": "a", "status": "succeeded", "answer": "red", "output": {"hue": 0}},
                 {"name": "b", "agent": "b", "status": "failed", "failure": {"kind": "timeout", "message": "late"}}]"""));
    }

    @Test
    void shouldPassALargeAnswerOnAsAReference() {
        var huge = new LargeValue("start", "0", 30_000_000L);

        JudgeRequest judge =
                answer(request("custom", agent("a", huge))).getJudges().getFirst();

        assertThat(judge.getResultBlobs()).containsExactly("0");
        assertThat(judge.getPreviousResults())
                .asString()
                .contains("\"answer\":{\"preview\":\"start\",\"sha256\":\"0\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"winner": "a"}                         | red  | a
            {"final_answer": "pink"}                | pink |
            {"final_answer": "pink", "winner": "a"} | pink | a
            """)
    void shouldTakeAnAnswerAWinnerOrBoth(String reply, String answer, String winner) {
        SynthesisCompleted completed = judged(colours, verdict(reply));

        assertThat(completed.getSucceeded()).isTrue();
        assertThat(completed.getResult())
                .extracting(Result::getStrategy, Result::getFinalAnswer, Result::getWinner)
                .containsExactly("custom", answer, winner);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                 | chose no answer
            {"winner": "b"}                    | the agents with an answer are a
            {"winner": "a", "confidence": -1}  | a number from 0 to 100
            red                                | no JSON object
            """)
    void shouldFailTheRunOnABadVerdict(String reply, String reason) {
        SynthesisCompleted completed = judged(colours, agent("judge", reply));

        assertThat(completed.getSucceeded()).isFalse();
        assertThat(completed.getResult().getSummary()).asString().contains(reason);
    }

    @Test
    void shouldFailTheRunWhenTheJudgeFails() {
        SynthesisCompleted completed = judged(colours, failed("judge", "exit_code", "Exit 3"));

        assertThat(completed.getSucceeded()).isFalse();
        assertThat(completed.getResult().getSummary()).asString().contains("Exit 3");
    }
}
