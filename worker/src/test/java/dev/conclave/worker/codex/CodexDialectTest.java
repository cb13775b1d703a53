package dev.conclave.worker.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.Outcome;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodexDialectTest {
    private final Fixture fixture = new Fixture();
    private final CodexDialect dialect = new CodexDialect(fixture, "/workspace", 1);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            budget-429-quota | 1 | budget: Run budget exhausted | raw raw result
            gateway-down | 1 | exit_code: The agent exited with status 1 | raw raw raw raw raw raw raw raw
            large-output | 0 | succeeded: Hello | raw tool_call tool_result text usage result
            other-model | 0 | succeeded: Hello | raw raw thinking tool_call tool_result text usage result
            plain | 0 | succeeded: Hello from the mock model. | raw text usage result
            shell-call | 0 | succeeded: There is one file | raw tool_call tool_result text usage result
            sigterm | 1 | exit_code: The agent exited with status 1 | raw tool_call
            stream-cut | 0 | succeeded: Hello | raw text raw text usage result
            structured-output | 0 | succeeded: {"verdict":"approve","score":9} | raw text usage result
            upstream-400 | 1 | budget: {"type": "error" | raw raw result
            upstream-401 | 1 | model_error: unexpected status 401 | raw raw raw raw raw raw raw result
            upstream-500 | 1 | model_error: We’re currently | raw raw raw raw raw raw raw result
            websocket-fallback | 0 | succeeded: Hello | raw raw raw raw raw raw text usage result
            """)
    void shouldGiveTheMessagesAndVerdictOfARecording(String recording, int status, String verdict, String kinds)
            throws IOException {
        Outcome outcome = Fixture.replay(dialect, "codex/" + recording, status);

        assertThat(Fixture.describe(outcome)).startsWith(verdict);
        assertThat(fixture.kinds()).isEqualTo(kinds);
    }

    @Test
    void shouldDescribeAShellCall() throws IOException {
        Fixture.replay(dialect, "codex/shell-call", 0);

        AgentMessage result = fixture.of(AgentMessage.Kind.TOOL_RESULT).getFirst();
        assertThat(result.content()).isEqualTo("README.md\n# demo\n");
        assertThat(result.tool().command()).isEqualTo("/bin/bash -lc 'ls && cat README.md'");
        assertThat(result.tool().ending().exitCode()).isZero();
        assertThat(result.tool().ending().durationMs()).isNotNull();
    }

    @Test
    void shouldInventNoDurationForACallThatIsOnlyReportedAtItsEnd() {
        Fixture.feed(dialect, """
                {"type":"item.completed","item":{"id":"1","type":"file_change","changes":[],"status":"failed"}}
                """, 0);

        assertThat(fixture.kinds()).isEqualTo("tool_call tool_result");
        assertThat(fixture.messages.getLast().tool().name()).isEqualTo("fs");
        assertThat(fixture.messages.getLast().tool().ending()).isEqualTo(new AgentToolUse.Ending(true, null, null));
    }
}
