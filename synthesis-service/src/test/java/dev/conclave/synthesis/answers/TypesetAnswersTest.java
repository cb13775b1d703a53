package dev.conclave.synthesis.answers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers that differ only in how they are decorated or typeset. Each string is a panel, split at {@code " | "}. */
class TypesetAnswersTest {
    private static final String TASK = "How many primes are there below 10,000?";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "58 | ✅ Final Answer: 58 | Sum it.\n### ✅ **Final Answer:** 58 | 👉🏽 Answer: **58** | ✔️ Answer: 58 ✅",
                "58 | ***Final Answer:*** 58 | ***Final Answer: 58*** | **_Answer_**: 58 | __Answer:__ 58 | *Answer: 58*",
                "58 | > Answer: 58 | * Answer: 58 | Final answer = 58 | Final Answer — 58 | ***58*** | _58_ | 🎯 58",
                "58 | Sum it.\n\n## 🏁 Final Answer\n\n58 | <b>Answer:</b> 58 | \\textbf{Final Answer:} 58",
                "58 | Réponse : 58 | Re\u0301ponse : 58",
                "58 | <think>The answer is 57.</think>58 | The answer is 57?\n</think>\n\n58",
                "\\boxed{x^2 + 1} | \\boxed{x^2+1} | $x^{2} + 1$ | x² + 1 | Answer: \\(x^2\\,+\\,1\\)",
                "\\boxed{\\dfrac{\\sqrt{3}}{2}} | \\boxed{\\frac{\\sqrt3}2} | √3/2 | sqrt(3) / 2",
                "\\boxed{\\left( 1, -2 \\right]} | (1,-2]",
                "\\boxed{2\\pi r} | 2πr | \\boxed{2 \\pi r}",
                "\\boxed{x \\leq 3} | x <= 3 | x≤3 | $x\\le3$",
                "\\boxed{\\frac12} | 0.5 | \\boxed{\\tfrac{1}{2}}",
                "\\boxed{-\\frac{1}{2}} | \\boxed{- \\frac{1}{2}} | -0.5",
                "\\boxed{2x - 1} | \\boxed{2x-1}",
                "\\boxed{e^{x + 1}\\sin x} | e^(x+1) sin x",
                "\\boxed{\\{1, 2\\}} | \\boxed{\\left\\{1,2\\right\\}}",
                "There are 1,229 primes below 10,000. | There are 1229 primes below 10000. | 1229",
                "It rose from $1,200 to $1,500 in 2020. | It rose from $1200 to $1500 in 2020."
            })
    void shouldAgree(String panel) {
        assertThat(sides(panel)).containsOnly(sides(panel).getFirst());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x^2 + 1 | x^2 - 1 | x^{2 + 1} | x^21 | X^2 + 1 | x_2 + 1",
                "\\sqrt{x + 1} | \\sqrt{x} + 1 | \\frac{1}{x + 1} | \\frac{1}{x} + 1 | \\frac{1}{2}x | \\frac{1}{2x}",
                "(1, 229) | (1229) | [1, 229] | (1, 229]",
                "a \\cdot b | a \\times b",
                "\\sqrt{2}3 | \\sqrt{23}",
                "rm -rf a+b | rm-rf a+b",
                "__init__ | init | A* | A",
                "58 | ❌ 58 | Answer: -58",
                "There are more than 1,229 primes below 10,000. | There are 1,229 primes below 20,000. | 1229",
                "Take rows 1,229 and 7 of it. | Take rows 1, 229 and 7 of it. | Take rows 1.229 and 7 of it."
            })
    void shouldDiffer(String panel) {
        assertThat(sides(panel)).doesNotHaveDuplicates();
    }

    private static List<String> sides(String panel) {
        List<Stance> stances = Stream.of(panel.split(" \\| "))
                .map(new AnswerReader(TASK)::read)
                .toList();
        return stances.stream().map(stance -> stance.sideAmong(stances)).toList();
    }
}
