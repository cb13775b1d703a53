package dev.conclave.worker.command;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.OpenToolCalls;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.JsonLinesDialect;
import dev.conclave.worker.process.Line;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Conclave's own dialect: each line has a {@code type} and a {@code content}, and the last result is the answer. */
final class JsonlDialect extends JsonLinesDialect {
    private final OpenToolCalls calls = new OpenToolCalls();
    private @Nullable Answer answer;

    JsonlDialect(Transcript transcript) {
        super(transcript);
    }

    @Override
    protected Progress onObject(JsonFields object, Line line) {
        Object given = object.get("content");
        String content = given == null ? line.text() : WorkerJson.asText(given);
        switch (object.text("type", "").toLowerCase(Locale.ROOT)) {
            case "text" -> transcript.add(AgentMessage.of(AgentMessage.Kind.TEXT, content));
            case "thinking" -> transcript.add(AgentMessage.of(AgentMessage.Kind.THINKING, content));
            case "usage" -> transcript.add(AgentMessage.of(AgentMessage.Kind.USAGE, content));
            case "tool_call" ->
                transcript.add(
                        AgentMessage.of(AgentMessage.Kind.TOOL_CALL, content, calls.start(callOf(object, content))));
            case "tool_result" ->
                transcript.add(AgentMessage.of(AgentMessage.Kind.TOOL_RESULT, content, endOf(object)));
            case "result" -> {
                if (given == null) {
                    return keepRaw(line);
                }
                answer = Answer.of(given, object);
                transcript.add(AgentMessage.of(AgentMessage.Kind.RESULT, content));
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

    private AgentToolUse endOf(JsonFields result) {
        AgentToolUse call = calls.find(result.text("id")).orElseGet(() -> callOf(result, null));
        Integer exitCode = result.integer("exit_code");
        return calls.end(call, result.isTrue("failed") || (exitCode != null && exitCode != 0), exitCode);
    }

    private static AgentToolUse callOf(JsonFields object, @Nullable String input) {
        String name = object.text("tool", "unknown");
        return name.equals("shell") && input != null
                ? AgentToolUse.shell(object.text("id"), null, input, object.text("directory"))
                : AgentToolUse.of(object.text("id"), name, null, input);
    }
}
