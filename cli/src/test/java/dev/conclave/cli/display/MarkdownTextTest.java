package dev.conclave.cli.display;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MarkdownTextTest {
    private static final String ANSWER = """
            ## Verdict

            Use **`mul`**, see [the notes](https://notes.example.test/a).

            3. first
               - nested
            4. second

            | Name | Rows |
            |---|---|
            | totals.csv | 12 |
            | short |

            ```sh
            a * b * c
            ```
            """;

    @Test
    void shouldLayOutAnAnswerOnATerminal() {
        String shown = String.join("\n", MarkdownText.lines(ANSWER, Style.COLOURED));

        assertThat(shown).contains("\033[1m\033[36mmul");
        assertThat(shown.replaceAll("\\e\\[\\d+m", "")).isEqualTo("""
                Verdict

                Use mul, see the notes (https://notes.example.test/a).

                3. first
                   • nested
                4. second

                Name        Rows
                totals.csv  12
                short

                  a * b * c""");
    }

    @Test
    void shouldLeaveItAsItIsInAPipe() {
        assertThat(MarkdownText.lines(ANSWER, Style.PLAIN))
                .isEqualTo(ANSWER.lines().toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"a&#27;[2Jb", "[a](x&#27;[2J)", "a&#x202e;b", "`a\033[2J`"})
    void shouldLetNoControlCharacterThrough(String text) {
        assertThat(String.join("", MarkdownText.lines(text, Style.COLOURED)))
                .contains("a")
                .doesNotContain("\033[2J", "\u202e");
    }

    @ParameterizedTest
    @ValueSource(strings = {"> ", "- ", "*"})
    void shouldShowWhatIsNestedTooDeeplyAsItIs(String opening) {
        String text = opening.repeat(20_000) + "deep" + opening.strip().repeat(20_000);

        assertThat(MarkdownText.lines(text, Style.COLOURED)).containsExactly(text);
    }
}
