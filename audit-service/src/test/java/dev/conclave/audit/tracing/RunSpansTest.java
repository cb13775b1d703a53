package dev.conclave.audit.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class RunSpansTest {
    private static final String ROWS = """
            {"type": "run.accepted", "run_accepted": {"profile": "default"}}
            {"type": "agent.started", "agent_started": {"prompt": {"preview": "secret task", "sha256": "x"}}}
            {"type": "model.requested", "model": {"request_id": "1", "name": "m", "decision": "denied", "denial": "budget"}}
            {"type": "message", "tool_name": "shell", "input_summary": "secret input", "message": {"kind": "tool_call", "tool": {}}}
            {"type": "agent.finished", "agent_finished": {"status": "failed", "failure": {"kind": "budget", "message": "secret"}}}
            {"type": "run.finished", "run_finished": {"status": "failed", "cost_usd": 0}}""";

    @Test
    void shouldMarkFailuresEndWhatNeverEndedAndHoldNoText() {
        List<Span> spans = spans(false);

        assertThat(spans)
                .extracting(span -> span.getName() + " " + span.getStatus().getCodeValue())
                .containsExactly("chat m 2", "invoke_agent a 2", "invoke_workflow conclave 2", "execute_tool shell 0");
        assertThat(spans.toString()).doesNotContain("secret");
    }

    @Test
    void shouldHoldPromptsWhenAsked() {
        assertThat(spans(true).toString()).contains("gen_ai.input.messages", "secret task", "secret input");
    }

    private static List<Span> spans(boolean prompts) {
        var spans = new RunSpans("run", prompts);
        return ROWS.lines()
                .map(line -> ((ObjectNode) Json.MAPPER.readTree(line))
                        .put("time", "2026-01-01T00:00:00Z")
                        .put("agent", "a")
                        .put("attempt", 1)
                        .put("seq", 1))
                .flatMap(row -> spans.onRow(row).stream())
                .toList();
    }
}
