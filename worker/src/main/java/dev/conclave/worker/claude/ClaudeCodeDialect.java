package dev.conclave.worker.claude;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.answers.AnswerParser;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.JsonLinesDialect;
import dev.conclave.worker.process.Line;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads Claude Code's {@code stream-json}. There may be several results; the last one decides. */
public class ClaudeCodeDialect extends JsonLinesDialect {
    /** Progress reports that repeat what other lines say. */
    private static final Set<String> CHATTER = Set.of("thinking_tokens", "status", "ui_invalidate", "task_progress");

    private final ClaudeCodeTools tools = new ClaudeCodeTools();
    private @Nullable JsonFields result;
    private boolean atWork;

    public ClaudeCodeDialect(Transcript transcript) {
        super(transcript);
    }

    @Override
    protected Progress onObject(JsonFields object, Line line) {
        Progress progress = switch (object.text("type", "")) {
            case "assistant", "user" -> onMessage(object, line);
            case "result" -> onResult(object);
            case "system" -> onSystem(object, line);
            case "stream_event" -> Progress.WORKING;
            default -> keepRaw(line);
        };
        if (progress != Progress.UNCHANGED) {
            atWork = progress == Progress.WORKING;
        }
        return progress;
    }

    @Override
    public Outcome verdict(Exit exit) {
        if (result == null) {
            return withoutResult(exit);
        }
        String text = textOf(result);
        String subtype = result.text("subtype", "success");
        if (subtype.equals("success") && !result.isTrue("is_error")) {
            Object structured = result.get("structured_output");
            if (structured == null && text.isBlank()) {
                return exit.unexplained(FailureKind.NO_RESULT, "Claude Code ended with an empty result.");
            }
            Answer answer = structured == null ? AnswerParser.read(text) : Answer.of(structured, JsonFields.EMPTY);
            // A signal that finds it idle after its result takes nothing from that result.
            return exit.wasSignalled() && !atWork ? new Outcome.Succeeded(answer, exit.code()) : exit.with(answer);
        }
        FailureKind kind = switch (subtype) {
            case "error_max_turns" -> FailureKind.MAX_TURNS;
            case "error_max_budget_usd" -> FailureKind.BUDGET;
            case "error_max_structured_output_retries" -> FailureKind.BAD_OUTPUT;
            default ->
                result.text("terminal_reason", "").startsWith("aborted")
                        ? FailureKind.NO_RESULT
                        : FailureKind.ofModelError(text);
        };
        return exit.reported(kind, text.isBlank() ? "Claude Code reported an error (" + subtype + ")." : text);
    }

    private Progress onSystem(JsonFields object, Line line) {
        String subtype = object.text("subtype", "");
        if (subtype.equals("init")) {
            tools.startIn(object.text("cwd"));
            keepRaw(line);
            return Progress.WORKING;
        }
        return CHATTER.contains(subtype) ? Progress.UNCHANGED : keepRaw(line);
    }

    private Progress onMessage(JsonFields object, Line line) {
        List<?> blocks = object.object("message").list("content");
        if (blocks.isEmpty()) {
            keepRaw(line);
        }
        // What the CLI tells the model, and its own report of a failed call, are not the agent's words.
        boolean spoken = object.text("type", "").equals("assistant") && !object.isTrue("is_api_error_message");
        for (Object block : blocks) {
            transcript.add(messageOf(block, spoken).under(object.text("parent_tool_use_id")));
        }
        return Progress.WORKING;
    }

    private AgentMessage messageOf(Object value, boolean spoken) {
        JsonFields block = JsonFields.of(value);
        return switch (block.text("type", "")) {
            case "text" ->
                AgentMessage.of(spoken ? AgentMessage.Kind.TEXT : AgentMessage.Kind.RAW, block.text("text", ""));
            case "thinking" -> AgentMessage.of(AgentMessage.Kind.THINKING, block.text("thinking", ""));
            case "tool_use" -> tools.call(block);
            case "tool_result" -> tools.result(block);
            default -> AgentMessage.of(AgentMessage.Kind.RAW, WorkerJson.write(value));
        };
    }

    private Progress onResult(JsonFields object) {
        result = object;
        // Unlike usage, modelUsage covers subagents and earlier turns.
        Object usage = object.get(object.get("modelUsage") == null ? "usage" : "modelUsage");
        if (usage != null) {
            transcript.add(AgentMessage.of(AgentMessage.Kind.USAGE, WorkerJson.write(usage)));
        }
        transcript.add(AgentMessage.of(AgentMessage.Kind.RESULT, textOf(object)));
        return Progress.CONCLUDED;
    }

    private static String textOf(JsonFields result) {
        return result.text(
                "result", result.list("errors").stream().map(WorkerJson::asText).collect(Collectors.joining("\n")));
    }
}
