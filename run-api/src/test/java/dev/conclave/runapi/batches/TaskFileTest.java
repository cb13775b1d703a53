package dev.conclave.runapi.batches;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TaskFileTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                """
                {"id": "a", "task": "Add 1, 2;\\nsay \\"é\\"", "expected": 3.0, "metadata": {"Team": "x"}}

                {"task": "Two"}""",
                """
                [{"id": "a", "task": "Add 1, 2;\\nsay \\"é\\"", "expected": "3.0", "metadata": {"Team": "x"}},
                 {"task": "Two", "expected": null}]""",
                "id,task,expected,metadata.Team\na,\"Add 1, 2;\nsay \"\"é\"\"\",3.0,x\n,Two",
                "sep=;\nID; Task ;Expected;Metadata.Team;\na;\"Add 1, 2;\nsay \"\"é\"\"\"; 3.0 ;x;\n;;;;\n;Two;;;\n\n",
                "Our tasks\n\ntask\texpected\tid\tmetadata.Team\n\"Add 1, 2;\nsay \"\"é\"\"\"\t3.0\ta\tx\nTwo\n"
            })
    void shouldReadTheSameTasksInEveryForm(String text) {
        assertThat(read(text))
                .containsExactly(
                        new BatchTask(
                                "a", "{\"task\":\"Add 1, 2;\\nsay \\\"é\\\"\",\"metadata\":{\"Team\":\"x\"}}", "3.0"),
                        new BatchTask("2", "{\"task\":\"Two\",\"metadata\":{}}", null));
    }

    @Test
    void shouldNameEveryFaultyLineOfJsonLines() {
        assertThat(faultsOf("""
                        {"id": "a", "task": "Fine"}
                        {"task": "Cut
                        {"id": "a", "task": "Twice"}

                        {"task": "Typo", "expcted": 1}
                        ["no object"]
                        {"task": " "}
                        {"task": "%s"}
                        {"task": "One"} {"task": "Two"}
                        {"task": "One", "task": "Two"}""".formatted("x".repeat(2000))))
                .extracting(Problem::line, Problem::field)
                .containsExactly(
                        tuple(2, "tasks"),
                        tuple(3, "tasks"),
                        tuple(5, "tasks.expcted"),
                        tuple(6, "tasks"),
                        tuple(7, "tasks.task"),
                        tuple(8, "tasks"),
                        tuple(9, "tasks"),
                        tuple(10, "tasks"));
    }

    @Test
    void shouldNameTheLinesOfATableWhoseCellsSpanSeveral() {
        assertThat(faultsOf("Title\nid,task\na,\"one\ntwo\"\nb,\n\nc,this, or that\nd,\"never closed\ne,x\n"))
                .extracting(Problem::line)
                .containsExactly(5, 7, 8);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                     | has no tasks
            id,task                | has no tasks
            question,answer        | a column named task
            task,expcted           | Did you mean 'expected'?
            task,Task              | twice
            [{"task": "a"},        | not valid JSON
            [{"task": "a"}] x      | not valid JSON
            """)
    void shouldSayWhatIsWrongWithAFile(String text, String message) {
        assertThatThrownBy(() -> read(text)).hasMessageContaining(message);
    }

    @Test
    void shouldTakeTasksUpToTheLimit() {
        assertThat(read("task\n" + "t\n".repeat(TaskFile.MAX_TASKS))).hasSize(TaskFile.MAX_TASKS);
        assertThatThrownBy(() -> read("task\n" + "t\n".repeat(TaskFile.MAX_TASKS + 1)))
                .hasMessageContaining("split the file");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"task\n%s1", "{\"task\": \"t\", \"context\": [%s1]}", "[{\"task\": \"t\", \"context\": [%s1]}]"})
    void shouldStopReadingMillionsOfTinyValues(String form) {
        String text = form.formatted("1,".repeat((int) BoundedParsers.MAX_TOKENS));

        assertThatThrownBy(() -> read(text)).hasMessageContaining("Token count");
    }

    private static List<BatchTask> read(String text) {
        return TaskFile.read(text, 1000, 8);
    }

    private static List<Problem> faultsOf(String text) {
        return catchThrowableOfType(InvalidDocumentException.class, () -> read(text))
                .problems();
    }
}
