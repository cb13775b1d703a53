package dev.conclave.worker.command;

import static dev.conclave.worker.Fixture.describe;
import static dev.conclave.worker.Fixture.json;
import static dev.conclave.worker.Fixture.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandDriverTest {
    private static final String RESULT = "echo '{\"type\":\"result\",\"content\":\"42\"}'";

    private final Fixture fixture = new Fixture();

    @TempDir
    Path folder;

    @Test
    void shouldMakeEachLineAMessageAndTheTrimmedOutputTheAnswer() throws Exception {
        Outcome outcome = fixture.run(folder, shell("printf '\\n  '; cat; printf '\\r\\nend'"));

        assertThat(describe(outcome)).isEqualTo("succeeded: the task\nend");
        assertThat(fixture.messages).extracting(AgentMessage::content).containsExactly("", "  the task", "end");
    }

    @Test
    void shouldKeepStrayLinesAsRawAndTakeTheLastResult() throws Exception {
        Outcome outcome = jsonl("""
                Welcome!

                "hi"
                [1]
                {"type":"weather_report"}
                {"type":"Result","content":"first"}
                {"type":"THINKING","content":"hm"}
                {"type":"text","content":"so"}
                {"type":"usage","content":"3 tokens"}
                {"type":"tool_call","content":"look"}
                {"type":"tool_result","content":"seen"}
                {"type":"result","content":42,"reasoning":"why","confidence":80,"evidence":"a.txt"}
                """);

        assertThat(fixture.kinds())
                .isEqualTo("raw raw raw raw raw result thinking text usage tool_call tool_result result");
        assertThat(Fixture.answerOf(outcome))
                .extracting(Answer::text, Answer::reasoning, Answer::confidence, Answer::evidence)
                .containsExactly("42", "why", 80, List.of("a.txt"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true | no_result: The agent exited without a result.
            echo banner; echo '{"type":"text","content":"a"}' | no_result
            echo '{"type":'; echo '{oops' | bad_output: The agent gave no result, and this line is no JSON object: {"type":
            echo plain | bad_output
            exit 3 | exit_code: The agent exited with status 3.
            echo '{"type":"result","content":"42"}'; exit 1 | exit_code
            kill -9 $$ | exit_code: The agent exited with status 137.
            """)
    void shouldFailWithTheEndOfStandardError(String script, String verdict) throws Exception {
        Outcome outcome = fixture.run(folder, shell("seq 2000 >&2; " + script).with("output", "jsonl"));

        assertThat(describe(outcome)).startsWith(verdict).endsWith("1999\n2000").hasSizeLessThan(2500);
    }

    @Test
    void shouldStopAProcessThatLingersAfterItsResult() throws Exception {
        String script = "trap '' TERM; " + RESULT + "; while :; do echo noise; sleep 0.05; done";

        Outcome outcome = fixture.run(folder, shell(script).with("output", "jsonl"));

        assertThat(outcome).isEqualTo(new Outcome.Succeeded(Answer.plain("42"), null));
    }

    @Test
    void shouldEndProcessesThatTheAgentLeftBehind() throws Exception {
        Outcome outcome = fixture.run(folder, shell("sleep 600 & echo $!; (setsid sleep 600 & echo $!); sleep 0.1"));

        assertThat(Fixture.answerOf(outcome).text().lines())
                .hasSize(2)
                .allMatch(pid -> ProcessHandle.of(Long.parseLong(pid))
                        .flatMap(process -> process.info().command())
                        .isEmpty());
    }

    @Test
    void shouldCutALongLineAndNameTheLimit() throws Exception {
        Outcome outcome = fixture.run(
                folder, shell("head -c 1048577 /dev/zero; echo; " + RESULT).with("output", "jsonl"));

        assertThat(describe(outcome)).isEqualTo("succeeded: 42");
        assertThat(fixture.messages.getFirst().truncated()).isTrue();
        assertThat(fixture.messages.getFirst().content().substring(1 << 20))
                .isEqualTo(" [cut at limits.output_line_bytes (1048576)]");
    }

    @Test
    void shouldKeepALineThatIsExactlyAtTheLimit() throws Exception {
        fixture.run(folder, shell("head -c 1048576 /dev/zero"));

        assertThat(fixture.messages).extracting(AgentMessage::truncated).containsExactly(false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cat /dev/zero", "trap '' PIPE; while :; do head -c 999999 /dev/zero >&2; done"})
    void shouldStopAnAgentThatPrintsWithoutEnd(String script) throws Exception {
        assertThat(describe(fixture.run(folder, shell(script))))
                .startsWith("bad_output")
                .contains("limits.output_bytes");
    }

    @Test
    void shouldGiveTheAgentItsFilesAndVariablesButNotTheToken() throws Exception {
        JsonFields assignment = shell("./tell")
                .with("files", JsonFields.EMPTY.with("süd/tell", "#!/bin/sh\npwd; cat $CONCLAVE_INPUT; echo; env"))
                .with("working_directory", "süd")
                .with("context", json("{\"n\": 1.50}"))
                .with("env", json("{\"TZ\": \"it's ü\", \"CONCLAVE_RUN\": \"other\"}"));

        String told = Fixture.answerOf(fixture.run(folder, assignment)).text();

        assertThat(told).doesNotContain("the-token", "CONCLAVE_SOCKETS");
        assertThat(told.lines())
                .contains(
                        folder + "/workspace/süd",
                        "{\"task\":\"the task\",\"context\":{\"n\":1.50},\"previous_results\":[]}",
                        "TZ=it's ü",
                        "CONCLAVE_RUN=run-1",
                        "CONCLAVE_GATEWAY=http://127.0.0.1:3128",
                        "OPENAI_BASE_URL=http://127.0.0.1:3128/v1",
                        "https_proxy=http://127.0.0.1:3128",
                        "HTTP_PROXY=http://127.0.0.1:3128")
                .anyMatch(variable -> variable.startsWith("NO_PROXY=localhost,127.0.0.1,::1,0.0.0.0"));
        assertThat(folder.resolve("home/.m2/settings.xml")).content().contains("<port>3128</port>");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            command | ["no-such-program"] | 'no-such-program' is not in the sandbox
            command | [] | needs a command
            output | "xml" | output: 'xml' is unknown
            files | {"../out": ""} | files: '../out' is outside the workspace
            working_directory | "/etc" | working_directory: '/etc' is outside
            environment | "local" | may run no program
            driver | "magic" | no driver named 'magic'
            """)
    void shouldSayWhyItCannotStart(String field, String value, String message) {
        JsonFields assignment =
                shell("true").with(field, WorkerJson.parse(value).orElseThrow());

        assertThatThrownBy(() -> fixture.run(folder, assignment))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(message);
    }

    private Outcome jsonl(String lines) throws Exception {
        return fixture.run(folder, shell("cat").with("task", lines).with("output", "jsonl"));
    }
}
