package dev.conclave.worker.command;

import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Message;
import dev.conclave.worker.agent.OpenCalls;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.ToolUse;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.json.Json;
import dev.conclave.worker.json.JsonObject;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.JsonLinesDialect;
import dev.conclave.worker.process.Line;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Conclave's own dialect: each line has a {@code type} and a {@code content}, and the last result is the answer. */
final class JsonlDialect extends JsonLinesDialect {
    private final OpenCalls calls = new OpenCalls();
    private @Nullable Answer answer;

    JsonlDialect(Transcript transcript) {
        super(transcript);
    }

    @Override
    protected Progress onObject(JsonObject object, Line line) {
        Object given = object.get("content");
        String content = given == null ? line.text() : Json.asText(given);
        switch (object.text("type", "").toLowerCase(Locale.ROOT)) {
            case "text" -> transcript.add(Message.of(Message.Kind.TEXT, content));
            case "thinking" -> transcript.add(Message.of(Message.Kind.THINKING, content));
            case "usage" -> transcript.add(Message.of(Message.Kind.USAGE, content));
            case "tool_call" ->
                transcript.add(Message.of(Message.Kind.TOOL_CALL, content, calls.start(callOf(object, content))));
            case "tool_result" -> transcript.add(Message.of(Message.Kind.TOOL_RESULT, content, endOf(object)));
            case "result" -> {
                if (given == null) {
                    return keepRaw(line);
                }
                answer = Answer.of(given, object);
                transcript.add(Message.of(Message.Kind.RESULT, content));
            }
            default -> {
                return keepRaw(line);
            }
        }
        return answer == null ? Progress.WORKING : Progress.CONCLUDED;
    }

    @Override
    public Outcome verdict(Exit exit) {
        return answer == null ? withoutResult(exit) : exit.with(answer);
    }

    private ToolUse endOf(JsonObject result) {
        ToolUse call = calls.find(result.text("id")).orElseGet(() -> callOf(result, null));
        Integer exitCode = result.integer("exit_code");
        return calls.end(call, result.isTrue("failed") || (exitCode != null && exitCode != 0), exitCode);
    }

    private static ToolUse callOf(JsonObject object, @Nullable String input) {
        String name = object.text("tool", "unknown");
        return name.equals("shell") && input != null
                ? ToolUse.shell(object.text("id"), null, input, object.text("directory"))
                : ToolUse.of(object.text("id"), name, null, input);
    }
}
