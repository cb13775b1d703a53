package dev.conclave.synthesis.answers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.conclave.kit.text.Texts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnswerReaderTest {
    private static final String ANY = "Work it out";
    private static final String OPTIONS = "Which city?\n(A) London\n(B) Paris\n(C) Rome\n(D) 1,200";
    private static final String FIRST = "Use Postgres, since the data is relational and the team knows it. ".repeat(8);
    private static final String SECOND = "Use Cassandra, since the writes are many and the reads are few. ".repeat(8);
    private static final List<String> PIECES = List.of(
            "The answer is ",
            "Answer:",
            "A: ",
            "\n",
            "\n\n",
            "```",
            "\\boxed{",
            "}",
            "{",
            "[",
            "]",
            "**",
            "$",
            "(",
            ")",
            "B",
            "1",
            "0",
            "/",
            ".",
            ",",
            " ",
            "-",
            "e",
            "½",
            "\"",
            "<answer>",
            "</answer>",
            "Yes, ",
            "\\frac{1}{2}",
            "𝟗");

    static Stream<Arguments> agreeing() {
        return Stream.of(
                group(
                        ANY,
                        "The answer is (B).",
                        "**B**",
                        "b",
                        "Option B",
                        "B)",
                        "(B) Paris",
                        "**Answer:** B",
                        "**Answer: B**"),
                group(ANY, "B", "The answer is B. It is the largest.", "<answer>B</answer>", "B, because it is larger"),
                group(
                        ANY,
                        "B",
                        "The answer is A. Wait, that is wrong. The answer is B.",
                        "So:\n\\[ \\text{The answer is (B)} \\]"),
                group(
                        ANY,
                        "B",
                        "The answer is B. Some might say the answer is C.",
                        "The answer is:\n\\[\n\\boxed{B}\n\\]"),
                group(
                        ANY,
                        "A: 1,200",
                        "$1200.00",
                        "\\boxed{1200}",
                        "1200",
                        "1.2e3",
                        "1200 dollars",
                        "So 600*2.\n#### 1200"),
                group(ANY, "1200", "1.2 thousand", "$\\boxed{1{,}200}$", "1.2 × 10^3", "١٢٠٠", "+1200", "`1200`"),
                group(ANY, "42", FIRST + "Final answer: 42", "Answer: 42\n\n" + SECOND, FIRST + "\r\n\r\n**42**\r\n"),
                group(ANY, "42", "The answer is 42 (six times seven).", "## Answer\n42", "```\n42\n```", "42 lines"),
                group(ANY, "1/2", "0.5", ".50", "\\frac{1}{2}", "½", "2/4", "The answer is $\\dfrac{1}{2}$."),
                group(ANY, "1 1/2", "1.5", "1½", "3/2", "1\\frac{1}{2}"),
                group(ANY, "-5", "−5", "-5.0", "The answer is -5.", "A: -$5", "$-5"),
                group(ANY, "5 km", "5km", "5 kilometres", "5", "\\boxed{5 \\text{ km}}"),
                group(ANY, "50%", "50 percent", "50\\%"),
                group(ANY, "3", "Three.", "3.0"),
                group(ANY, "yes", "Yes.", "**YES**", "Yes, it is.", "True", "The answer is yes, because 7 is prime."),
                group("Is the code safe?", "No", "No. " + FIRST, "**No**, line 3 overflows.", "No, it is not safe."),
                group(ANY, "Paris", "paris.", "\"Paris\"", "The answer is Paris. It lies on the Seine.", "PARIS!"),
                group(ANY, "not safe", "Not  safe.", "Answer: not safe\nReasoning: line 3 overflows."),
                group(ANY, "It isn't safe", "it is not safe.", "Answer: it's not safe"),
                group(ANY, "Москва", "МОСКВА.", "Ответ: москва"),
                group(ANY, "Café", "cafe\u0301", "La réponse est café."),
                group(ANY, "ΟΔΟΣ", "οδος"),
                group(ANY, "東京", "東京。", "答案：東京"),
                group(ANY, "(Б)", "б"),
                group(
                        OPTIONS,
                        "B",
                        "Paris",
                        "B. Paris",
                        "B: Paris",
                        "The answer is Paris.",
                        "The correct option is B. Paris is it."),
                group(OPTIONS, "D", "1200", "\\boxed{1200}"),
                group("What is the capital of France?", "Paris", "The capital of France is **Paris**."),
                group(
                        "How many lines has it?",
                        "42",
                        "There are **42** lines.",
                        "The count is 42.",
                        "It has 42 lines in all."),
                group(ANY, "{\"a\": 1, \"b\": [2.0]}", "{\"b\":[2],\"a\":1}", "```json\n{\"b\": [2], \"a\": 1.0}\n```"),
                group(ANY, "7", "{\"answer\": 7, \"reasoning\": \"x\"}", "{\"final_answer\": \"seven\"}"),
                group(
                        ANY,
                        "a\n  b",
                        "a  \r\n\r\n  b\r\n",
                        "```py\na\n  b\n```",
                        "Here is the code:\n\n```\na\n  b\n```"),
                group(ANY, "ls -l", "`ls -l`", "```sh\nls -l\n```"),
                group(ANY, "B", "I'd go with option B.", "B is correct.", "My answer: B", "So the answer is B, not C."),
                group(
                        OPTIONS,
                        "B",
                        "It lies on the Seine.\nB. Paris",
                        "The answer is B. (A) is wrong.",
                        "The answer would be (B)."),
                group(ANY, "42", "It's 42.", "The result is 42.", "x = 42", "- Answer: 42"),
                group(ANY, "not safe", "It is not safe.", FIRST + "\n\n**Verdict:** not safe"),
                group(ANY, "Yes", "The answer is yes, 7 is prime.", "Yes, it is prime."),
                group(ANY, "No", "No, it isn't.", "The answer is No. Seven divides it."),
                group(ANY, "- a\n- b", "* a\n* b"),
                group(ANY, FIRST, FIRST + "\n"));
    }

    static Stream<Arguments> differing() {
        return Stream.of(
                group(
                        ANY,
                        "3.5",
                        "35",
                        "-35",
                        "3,5",
                        "3/5",
                        "3 5",
                        "3-5",
                        "3:5",
                        "3**5",
                        "35!",
                        "035",
                        "3⁵",
                        "<35",
                        "35 or 36"),
                group(
                        ANY,
                        "5",
                        "5 million",
                        "5 squared",
                        "5x",
                        "5 thirds",
                        "not 5",
                        "5 pm",
                        "at least 5",
                        "--5",
                        "5/0"),
                group(ANY, "5 km", "5 m", "5", "$5", "€5", "5 mW", "5 MW", "5%", "5 apples", "5 pears"),
                group(ANY, "1/3", "0.33", "0.3333333333333333", "9007199254740992", "9007199254740993"),
                group("Which version?", "3.1", "3.10", "3.1.0"),
                group(ANY, "Yes, it is safe", "Yes, it is not safe", "No, that is Paris", "No, that is Rome"),
                group(ANY, "5", "The answer is 5. No wait, 6.", "The answer is 5 (at least)", "The answer is 5 — or 6"),
                group(ANY, "The answer is 3 (mod 5)", "The answer is 3 (mod 7)", "x = 3", "y = 3"),
                group(OPTIONS, "B", "They differ:\nA. London\nB. Paris"),
                group(ANY, "safe", "not safe", "unsafe", "The answer is not unsafe."),
                group(
                        ANY,
                        "yes",
                        "no",
                        "No one knows",
                        "Yes, but only at night.",
                        "Yes, use Postgres.",
                        "Yes, use MySQL."),
                group("Is it safe?", "Yes", "No", "Yes, unless the input is long.", "Yes, and no."),
                group(
                        ANY,
                        "B",
                        "The answer is not B.",
                        "I don't think the answer is B.",
                        "B or C",
                        "(B) and (C)",
                        "B, C"),
                group(OPTIONS, "B", "The answer is (B) or (C).", "B, C", "B) is wrong", "It is not \\boxed{B}"),
                group(ANY, "C", "C++", "C#", "C. elegans", "C. difficile"),
                group(
                        ANY,
                        "The answer is J. K. Rowling",
                        "The answer is J. R. R. Tolkien",
                        "The answer is Dr. No",
                        "The answer is Dr. Who"),
                group(ANY, "Москва", "Минск", "東京", "京都", "año", "ano", "😀", "😞", "?", "..", "."),
                group(ANY, "a < b", "a > b", "f(X)", "f(x)", "ls -l", "ls -L", "a.Foo", "a.foo", "__init__", "init"),
                group(ANY, "1\n2\n3", "5\n4\n3", "3", "1\n\n3", "2\n\n3", "if a:\n  b\n  c", "if a:\n  b\nc"),
                group(
                        ANY,
                        "Answer:\n1. Stop\n2. Drop",
                        "Answer:\n1. Go\n2. Roll",
                        "1",
                        "Answer:\n1\n2",
                        "Answer:\n1\n3"),
                group(
                        ANY,
                        "\\boxed{1} and \\boxed{5}",
                        "\\boxed{2} and \\boxed{5}",
                        "Answer: 1\nAnswer: 5",
                        "Answer: 2\nAnswer: 5"),
                group(ANY, "The answer is simple. " + FIRST, "The answer is simple. " + SECOND),
                group(ANY, "The answer is twofold. " + FIRST, "The answer is twofold. " + SECOND),
                group(ANY, "x = 1\nprint(\"The answer is 4\")", "x = 2\nprint(\"The answer is 4\")"),
                group(
                        ANY,
                        "```\nx = 1\nAnswer: 4\n```",
                        "```\nx = 2\nAnswer: 4\n```",
                        "Safe:\n```\nx\n```",
                        "Unsafe:\n```\nx\n```"),
                group("How many are there?", "5", "There are not 5.", "There are more than 5.", "There are 5 thirds."),
                group(
                        ANY,
                        "[1, 2]",
                        "[2, 1]",
                        "{\"a\": \"1\"}",
                        "{\"a\": 1}",
                        "{\"A\": 1}",
                        "{\"answer\": 1, \"b\": 2}",
                        "1"));
    }

    @ParameterizedTest
    @MethodSource("agreeing")
    void shouldSeeOneAnswerInManyWordings(String task, List<String> answers) {
        assertThat(sides(task, answers)).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource("differing")
    void shouldKeepDifferentAnswersApart(String task, List<String> answers) {
        assertThat(sides(task, answers).values())
                .allSatisfy(side -> assertThat(side).hasSize(1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Hope this helps!",
                "\n\nDone.",
                "\nTotal: 5",
                "\nResult: 5",
                "\n\nConclusion: it works",
                "\n5",
                "\n\nYes",
                "I hope this answer is helpful.",
                "The answer is above.",
                "The answer is in the file out.txt.",
                "Let me know if the answer is Wrong.",
                "\n\nAnswer: See above",
                "\n#### Conclusion",
                "\nQ: Is it free?\nA: yes\nQ: Is it fast?\nA: yes",
                "\nA: Good luck with it!",
                "\n```\nexit 0\n```"
            })
    void shouldNotMergeLongAnswersThatEndAlike(String ending) {
        assertThat(sides(ANY, List.of(FIRST + ending, SECOND + ending))).hasSize(2);
    }

    @Test
    void shouldTellProseWithNoFinalAnswerFromData() {
        var reader = new AnswerReader(ANY);

        assertThat(reader.read(FIRST).kind()).isEqualTo(Stance.Kind.PROSE);
        assertThat(reader.read("1,2,3\n".repeat(100)).kind()).isEqualTo(Stance.Kind.TEXT);
    }

    /** The time-out only ends a pattern that backtracks, which would take hours here. */
    @ParameterizedTest
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    @ValueSource(
            strings = {" ", "\n", "9", "*", "[", "\\boxed{", "the answer is ", "```\n", "A: ", "Yes, ", "is a ", "1. a "
            })
    void shouldReadTwoMegabytesOfOnePiece(String piece) {
        String text = piece.repeat(2_000_000 / piece.length());

        assertThat(sides(text, List.of(piece + "x" + text + "x", "Answer: " + piece + "y" + text + "y")))
                .hasSize(2);
    }

    @Property(seed = "1", tries = 3000)
    void shouldReadAnyMixOfMarkupAndIgnoreSpaceAroundIt(
            @ForAll @Size(max = 12) List<@IntRange(min = 0, max = 30) Integer> pieces) {
        String answer = pieces.stream().map(PIECES::get).collect(Collectors.joining());

        assertThat(sides(OPTIONS, List.of(answer, "\n " + answer + "\r\n"))).hasSize(1);
    }

    @Property(seed = "1", tries = 300)
    void shouldAgreeOnNumbersOnlyWhenTheyAreEqual(@ForAll int cents) {
        BigDecimal number = BigDecimal.valueOf(cents, 2);
        String written = String.format(Locale.ROOT, "The answer is **%,.3f**.", number);
        String next = number.add(new BigDecimal("0.01")).toPlainString();

        assertThat(sides(ANY, List.of(written, cents + "/100", next)).values())
                .containsExactly(List.of(written, cents + "/100"), List.of(next));
    }

    private static Arguments group(String task, String... answers) {
        return arguments(task, List.of(answers));
    }

    private static Map<String, List<String>> sides(String task, List<String> answers) {
        var reader = new AnswerReader(task);
        List<Stance> stances = answers.stream().map(reader::read).toList();
        var sides = new LinkedHashMap<String, List<String>>();
        for (int i = 0; i < answers.size(); i++) {
            sides.computeIfAbsent(stances.get(i).sideAmong(stances), _ -> new ArrayList<>())
                    .add(Texts.shorten(answers.get(i), 100));
        }
        return sides;
    }
}
