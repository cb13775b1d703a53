package dev.conclave.worker.answers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies as models really write them. */
class CarelessAnswersTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "\\frac{1}{2}",
                "2 \\times 3 \\neq \\beta",
                "\\left(\\theta\\right)",
                "\\sqrt{2}\\nu",
                "x \\to 0",
                "\\text{yes}",
                "\\underline{a}",
                "\\(x\\)",
                "\\bword\\b",
                "C:\\Users\\tom\\new",
                "one\ntwo\r\n\tthree",
                "He said \"hi\", and left"
            })
    void shouldKeepAnAnswerThatWasNotEscaped(String written) {
        assertThat(AnswerParser.read("```json\n{\"answer\": \"" + written + "\", \"confidence\": 80}\n```"))
                .extracting(Answer::text, Answer::confidence)
                .containsExactly(written, 80);
    }

    @Test
    void shouldKeepEveryAnswerThatWasEscaped() {
        List<String> pieces = List.of(
                "\\", "\\frac", "\\times", "\"", "\",", "\n", "\n\t", "text", "next", "u = 1", "top", "to", "{", "}",
                "]", ",", ":", "C:\\new", "é", "```", "\1", "right");
        var random = new Random(7);
        for (int i = 0; i < 3000; i++) {
            String text =
                    "x" + random.ints(8, 0, pieces.size()).mapToObj(pieces::get).collect(Collectors.joining());

            assertThat(AnswerParser.read(WorkerJson.write(JsonFields.EMPTY.with("answer", text)))
                            .text())
                    .isEqualTo(text);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"answer\": \"42\", \"confidence\": 80, \"notes\": \"none\"}",
                "So my result is {\"answer\": 42, \"confidence\": 80}",
                "Result: {\"confidence\": 0.8, \"answer\": \"42\"} Thanks!",
                "{\"answer\": \"42\", \"evidence\": [\"a\",], \"confidence\": \"80%\",\n}",
                "{\"answer\": \"42\", \"reasoning\": \"6 \\cdot 7\nis it\", \"confidence\": \"80\"}",
                "<think>\n{\"answer\": 41}\n</think>\n{\"answer\": 42, \"confidence\": 80}"
            })
    void shouldFindTheAnswerAndItsConfidence(String reply) {
        assertThat(AnswerParser.read(reply))
                .extracting(Answer::text, Answer::confidence)
                .containsExactly("42", 80);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<think>Six sevens.</think>42",
                "\n<think>\nSix sevens.\n</think>\n\n42",
                "Six sevens.\n</think>\n\n42",
                "Six sevens.</think>42",
                "Six sevens. </think> 42",
                "<THINKING>Six sevens.</THINKING> 42",
                "[THINK]Six sevens.[/THINK]42",
                "<think></think><think>Six sevens.</think>42"
            })
    void shouldSetThinkingApart(String reply) {
        assertThat(InlineThinking.of(reply)).isEqualTo(new InlineThinking("Six sevens.", "42"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Strip all up to `</think>` first.",
                "It ends with </think> in Qwen.",
                "Write <think>a</think> there.",
                "```\nx\n</think>\n```",
                "The mock returns {\"answer\": 1} to every call, which is the bug."
            })
    void shouldLeaveWhatIsOnlyMentioned(String reply) {
        assertThat(AnswerParser.read(reply)).isEqualTo(Answer.plain(reply));
    }

    @Test
    void shouldMendAModelsJsonForASchemaButNeverAProgramsJson() {
        String reply = "{\"answer\": \"\\frac12\", \"confidence\": 5, \"unit\": \"m\"}";

        assertThat(checked("{}", AnswerParser.read(reply)).text())
                .isEqualTo("{\"answer\":\"\\\\frac12\",\"confidence\":5,\"unit\":\"m\"}");
        assertThat(JsonFields.of(checked("{}", Answer.plain(reply)).output()).text("answer"))
                .isEqualTo("\frac12");
    }

    @Test
    void shouldGiveUpOnACostlyPatternButNotOnALongAnswer() {
        String schema = "{\"type\": \"string\", \"pattern\": \"%s\"}";

        Outcome costly = OutputSchema.check(
                schema.formatted("^(.*a){25}$"), new Outcome.Succeeded(Answer.plain("a".repeat(60) + "!"), 0));

        assertThat(Fixture.describe(costly)).startsWith("bad_output: The pattern '^(.*a){25}$'");
        assertThat(checked(schema.formatted("^a+$"), Answer.plain("a".repeat(5_000_000)))
                        .output())
                .isNotNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"[\n", "{\"answer\": \"\n", "[\"a\" \n", "<think>", "\\"})
    void shouldEndOnATextThatOpensMuchAndClosesNothing(String piece) {
        String reply = "[\"" + piece.repeat(200_000);

        assertThat(AnswerParser.read(reply).text()).isEqualTo(reply.strip());
    }

    private static Answer checked(String schema, Answer answer) {
        return Fixture.answerOf(OutputSchema.check(schema, new Outcome.Succeeded(answer, 0)));
    }
}
