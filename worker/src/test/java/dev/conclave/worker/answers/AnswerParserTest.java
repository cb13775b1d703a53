package dev.conclave.worker.answers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.agent.Answer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnswerParserTest {
    @Test
    void shouldParseAFencedVerdictWithBackticksInAString() {
        Answer answer = AnswerParser.read("""
                I looked.
                ```json
                {"answer": "Run:\\n```sh\\nmake\\n```", "confidence": 70, "evidence": ["Makefile"]}
                ```
                """);

        assertThat(answer)
                .extracting(Answer::text, Answer::reasoning, Answer::confidence, Answer::evidence)
                .containsExactly("Run:\n```sh\nmake\n```", "I looked.", 70, List.of("Makefile"));
    }

    @Test
    void shouldTakeTheLastOfSeveralVerdicts() {
        assertThat(AnswerParser.read("[link](x)\n{\"answer\": 1}\n{broken\n```{\"answer\": 2}```")
                        .text())
                .isEqualTo("2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "It is 42, with confidence 90.",
                "{\"answer\": 42, \"unit\": \"m\"}",
                "```json\n{\"answer\": \"cut",
                "{\"answer\": \"\"}"
            })
    void shouldTakeAnythingElseWholeWithNoConfidence(String reply) {
        assertThat(AnswerParser.read(reply))
                .extracting(Answer::text, Answer::reasoning, Answer::confidence)
                .containsExactly(reply, null, null);
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 1", "100, 100", "0.85, 85", "72.6, 73", "101,", "-1,", "1e999999999,", "\"high\","})
    void shouldReadOnlyAConfidenceThatIsOnTheScale(String given, Integer confidence) {
        assertThat(AnswerParser.read("{\"answer\": \"a\", \"confidence\": " + given + "}")
                        .confidence())
                .isEqualTo(confidence);
    }
}
