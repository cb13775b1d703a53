package dev.conclave.synthesis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.schemas.SynthesisRequested;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In each text, {@code @} is the members of a good task and {@code ~} a line break. */
class VoteFileTest {
    @ParameterizedTest
    @ValueSource(strings = {"[{@}, {@}]", "\uFEFF~ [\r~ {~@~},\r~ {@}~]~", "{~@~}~{~@~}", "{@~}{@}", "[{@}]~[{@}]"})
    void shouldReadAnArrayAndIndentedObjectsLikeLines(String text) {
        assertThat(VoteFile.read(expand(text), "f"))
                .extracting(SynthesisRequested::getTask)
                .containsExactly("t", "t");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [~{@},~{"task": 1}~]                | f:3: task: must be text
            [~{@},~2]                           | f:3: is not a JSON object
            [~{@}~{@}]                          | f:3: is not valid JSON: Unexpected character
            {~@,~                               | is not valid JSON
            {"task": "t"~{@}                    | f:1: is not valid JSON; give each task one whole line
            []                                  | f: is empty
            [{"agent": "a", "answer": "1"}]     | f:1: is an answer with no task around it
            """)
    void shouldNameTheLineAndTheCause(String text, String message) {
        assertThatThrownBy(() -> VoteFile.read(expand(text), "f")).hasMessageContaining(message);
    }

    private static String expand(String text) {
        return text.replace("@", "\"task\": \"t\", \"answers\": [{\"agent\": \"a\", \"answer\": 1}]")
                .replace('~', '\n');
    }
}
