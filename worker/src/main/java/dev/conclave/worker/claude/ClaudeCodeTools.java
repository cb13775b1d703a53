package dev.conclave.worker.claude;

import dev.conclave.worker.agent.Message;
import dev.conclave.worker.agent.OpenCalls;
import dev.conclave.worker.agent.ToolUse;
import dev.conclave.worker.json.Json;
import dev.conclave.worker.json.JsonObject;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Describes Claude Code's tool calls in the terms that the audit trail uses for every driver. */
final class ClaudeCodeTools {
    private static final Pattern EXIT_CODE = Pattern.compile("Exit code (\\d{1,3})\\b");

    private final OpenCalls calls = new OpenCalls();
    private @Nullable String directory;

    /** It reports only where it started, not where a command has since moved its shell. */
    void startIn(@Nullable String start) {
        directory = start;
    }

    Message call(JsonObject block) {
        String id = block.text("id");
        String name = block.text("name", "unknown");
        JsonObject input = block.object("input");
        String whole = Json.write(input);
        ToolUse call = switch (name) {
            case "Bash" -> ToolUse.shell(id, name, input.text("command", ""), directory);
            case "Read", "Write", "Edit", "MultiEdit" ->
                ToolUse.of(id, "fs", name, name + " " + input.text("file_path", whole));
            case "NotebookEdit", "Glob", "Grep" -> ToolUse.of(id, "fs", name, name + " " + whole);
            case "WebSearch" -> ToolUse.of(id, "web_search", name, input.text("query", whole));
            case "WebFetch" -> ToolUse.of(id, "web_fetch", name, input.text("url", whole));
            default -> ToolUse.of(id, name, name, whole);
        };
        return Message.of(Message.Kind.TOOL_CALL, whole, calls.start(call));
    }

    Message result(JsonObject block) {
        String id = block.text("tool_use_id");
        ToolUse call = calls.find(id).orElseGet(() -> ToolUse.of(id, "unknown", null, null));
        String output = block.text(
                "content",
                block.list("content").stream().map(ClaudeCodeTools::textOf).collect(Collectors.joining("\n")));
        boolean failed = block.isTrue("is_error");
        Integer exitCode = call.command() == null ? null : exitCodeOf(output, failed);
        return Message.of(Message.Kind.TOOL_RESULT, output, calls.end(call, failed, exitCode));
    }

    private static @Nullable Integer exitCodeOf(String output, boolean failed) {
        if (!failed) {
            return 0;
        }
        Matcher stated = EXIT_CODE.matcher(output);
        return stated.lookingAt() ? Integer.valueOf(stated.group(1)) : null;
    }

    private static String textOf(Object value) {
        JsonObject part = JsonObject.of(value);
        return part.text("type", "").equals("image") ? "[image]" : part.text("text", Json.write(value));
    }
}
