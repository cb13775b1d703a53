package dev.conclave.worker.claude;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.OpenToolCalls;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Describes Claude Code's tool calls in the terms that the audit trail uses for every driver. */
final class ClaudeCodeTools {
    private static final Pattern EXIT_CODE = Pattern.compile("Exit code (\\d{1,3})\\b");

    private final OpenToolCalls calls = new OpenToolCalls();
    private @Nullable String directory;

    /** It reports only where it started, not where a command has since moved its shell. */
    void startIn(@Nullable String start) {
        directory = start;
    }

    AgentMessage call(JsonFields block) {
        String id = block.text("id");
        String name = block.text("name", "unknown");
        JsonFields input = block.object("input");
        String whole = WorkerJson.write(input);
        AgentToolUse call = switch (name) {
            case "Bash" -> AgentToolUse.shell(id, name, input.text("command", ""), directory);
            case "Read", "Write", "Edit", "MultiEdit" ->
                AgentToolUse.of(id, "fs", name, name + " " + input.text("file_path", whole));
            case "NotebookEdit", "Glob", "Grep" -> AgentToolUse.of(id, "fs", name, name + " " + whole);
            case "WebSearch" -> AgentToolUse.of(id, "web_search", name, input.text("query", whole));
            case "WebFetch" -> AgentToolUse.of(id, "web_fetch", name, input.text("url", whole));
            default -> AgentToolUse.of(id, name, name, whole);
        };
        return AgentMessage.of(AgentMessage.Kind.TOOL_CALL, whole, calls.start(call));
    }

    AgentMessage result(JsonFields block) {
        String id = block.text("tool_use_id");
        AgentToolUse call = calls.find(id).orElseGet(() -> AgentToolUse.of(id, "unknown", null, null));
        String output = block.text(
                "content",
                block.list("content").stream().map(ClaudeCodeTools::textOf).collect(Collectors.joining("\n")));
        boolean failed = block.isTrue("is_error");
        Integer exitCode = call.command() == null ? null : exitCodeOf(output, failed);
        return AgentMessage.of(AgentMessage.Kind.TOOL_RESULT, output, calls.end(call, failed, exitCode));
    }

    private static @Nullable Integer exitCodeOf(String output, boolean failed) {
        if (!failed) {
            return 0;
        }
        Matcher stated = EXIT_CODE.matcher(output);
        return stated.lookingAt() ? Integer.valueOf(stated.group(1)) : null;
    }

    private static String textOf(Object value) {
        JsonFields part = JsonFields.of(value);
        return part.text("type", "").equals("image") ? "[image]" : part.text("text", WorkerJson.write(value));
    }
}
