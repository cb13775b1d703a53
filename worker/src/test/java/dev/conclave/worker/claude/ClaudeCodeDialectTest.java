package dev.conclave.worker.claude;

import static dev.conclave.worker.Fixture.describe;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.Outcome;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClaudeCodeDialectTest {
    private final Fixture fixture = new Fixture();
    private final ClaudeCodeDialect dialect = new ClaudeCodeDialect(fixture);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            background-bash | 0 | succeeded: Hello | tool_call tool_result text usage result text usage result
            bash-tool | 0 | succeeded: There is one file | text tool_call tool_result text usage result
            budget-402 | 1 | budget: API Error: 402 Run budget exhausted | tool_call tool_result usage result
            gateway-down | 1 | model_error: API Error: Connection refused | usage result
            large-output | 0 | succeeded: That was long. | tool_call tool_result text usage result
            large-write | 0 | succeeded: Hello | tool_call tool_result tool_call tool_result text usage result
            max-budget | 1 | budget: Reached maximum budget | tool_call tool_result tool_call usage result
            max-turns | 1 | max_turns: Reached maximum number | tool_call tool_result tool_call tool_result usage result
            model-fallback | 0 | succeeded: Hello | text usage result
            non-ascii | 0 | succeeded: Grüße, 世界 🙂 | tool_call tool_result text usage result
            partial-messages | 0 | succeeded: Hello | text usage result
            permission-denied | 0 | succeeded: Hello | tool_call tool_result text usage result
            plain | 0 | succeeded: Hello from the mock model. | text usage result
            repo-hooks | 0 | succeeded: Hello | text usage result
            sigint | 0 | no_result: [ede_diagnostic] | tool_call tool_result usage result
            sigterm | 143 | exit_code: The agent exited with status 143 | tool_call tool_result
            sse-error | 0 | succeeded: Hello | text usage result
            stream-cut | 0 | succeeded: Hello | text usage result
            stream-input | 143 | succeeded: Hello | text usage result text usage result
            structured-output | 0 | succeeded: {"verdict":"approve","score":9} | tool_call tool_result usage result
            structured-output-missing | 0 | succeeded: Looks fine | text text usage result
            subagent | 0 | succeeded: Hello | tool_call tool_call tool_result tool_result text usage result
            subagent-background | 0 | succeeded: Hello | tool_call tool_result text text text usage result usage result
            thinking-write-parallel | 0 | succeeded: Written and checked. | thinking text tool_call tool_result \
            tool_call tool_call tool_result tool_result text usage result
            structured-output-invalid | 1 | bad_output: Failed to provide valid | tool_call tool_result tool_call \
            tool_result tool_call tool_result tool_call tool_result tool_call tool_result usage result
            upstream-401 | 1 | model_error: Invalid API key | usage result
            upstream-529-then-success | 0 | succeeded: Hello | text usage result
            """)
    void shouldGiveTheMessagesAndVerdictOfARecording(String recording, int status, String verdict, String kinds)
            throws IOException {
        Outcome outcome = Fixture.replay(dialect, "claude-code/" + recording, status);

        assertThat(describe(outcome)).startsWith(verdict);
        assertThat(fixture.kinds().replace("raw ", "")).isEqualTo(kinds);
    }

    @Test
    void shouldPairParallelResultsWithTheirCalls() throws IOException {
        Fixture.replay(dialect, "claude-code/thinking-write-parallel", 0);

        List<AgentToolUse> tools = fixture.of(AgentMessage.Kind.TOOL_RESULT).stream()
                .map(AgentMessage::tool)
                .toList();
        assertThat(tools)
                .extracting(tool -> tool.name() + ": " + tool.input())
                .containsExactly(
                        "fs: Write /workspace/hello.txt",
                        "fs: Read /workspace/README.md",
                        "shell: sleep 1; cat hello.txt");
        assertThat(tools).allMatch(tool -> tool.ending().durationMs() != null);
        assertThat(tools.getLast().directory()).isEqualTo("/workspace");
        assertThat(tools.getLast().ending().exitCode()).isZero();
    }

    @Test
    void shouldReportTheExitCodeOfAFailedCommand() throws IOException {
        Fixture.replay(dialect, "claude-code/sigterm", 143);

        AgentToolUse.Ending ending = fixture.messages.getLast().tool().ending();
        assertThat(ending.failed()).isTrue();
        assertThat(ending.exitCode()).isEqualTo(137);
    }

    @Test
    void shouldMarkWhatASubagentDid() throws IOException {
        Fixture.replay(dialect, "claude-code/subagent", 0);

        assertThat(fixture.of(AgentMessage.Kind.TOOL_CALL))
                .extracting(AgentMessage::parentCallId)
                .containsExactly(null, "toolu_mock_1_0");
    }

    @Test
    void shouldFailASuccessThatIsAnErrorEvenWithStatusZero() throws IOException {
        assertThat(describe(Fixture.replay(dialect, "claude-code/upstream-401", 0)))
                .startsWith("model_error: Invalid API key");
    }

    @Test
    void shouldKeepUnknownLinesAndBlocksAsRaw() {
        Outcome outcome = Fixture.feed(dialect, """
                {"type":"weather_report"}
                {"type":"assistant","message":{"content":[{"type":"hologram"}, 7]}}
                {"type":"assistant","message":"odd"}
                {"type":"result","subtype":"success","result":"done"}
                """, 0);

        assertThat(fixture.kinds()).isEqualTo("raw raw raw raw result");
        assertThat(describe(outcome)).isEqualTo("succeeded: done");
    }

    @Test
    void shouldNotTakeAnEarlierResultWhenItWasCutOffAtWork() {
        Outcome outcome = Fixture.feed(dialect, """
                {"type":"result","subtype":"success","result":"started it"}
                {"type":"system","subtype":"init"}
                """, 143);

        assertThat(describe(outcome)).startsWith("exit_code");
    }
}
