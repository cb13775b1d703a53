package dev.conclave.worker.acp;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.OpenToolCalls;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns the updates of each tool call into one call and one result. An agent may announce a call before it knows the
 * arguments, so the call is recorded when it starts to run or asks for permission.
 */
final class AcpToolCalls {
    private final Transcript transcript;
    private final String directory;
    private final Map<String, Map<String, Object>> known = new HashMap<>();
    private final OpenToolCalls open = new OpenToolCalls();
    private int rounds;

    AcpToolCalls(Transcript transcript, String directory) {
        this.transcript = transcript;
        this.directory = directory;
    }

    /** Calls that overlap are one round. */
    int rounds() {
        return rounds;
    }

    /** @param asking whether the update came with a request for permission */
    void update(JsonFields update, boolean asking) {
        String id = update.text("toolCallId", "");
        if (known.isEmpty()) {
            rounds++;
        }
        Map<String, Object> members = known.computeIfAbsent(id, _ -> new LinkedHashMap<>());
        update.members().keySet().stream()
                .filter(name -> update.get(name) != null)
                .forEach(name -> members.put(name, update.members().get(name)));
        var call = new JsonFields(members);
        String status = call.text("status", "pending");
        if (open.find(id).isEmpty() && (asking || !status.equals("pending"))) {
            AgentToolUse use = open.start(describe(id, call));
            transcript.add(AgentMessage.of(AgentMessage.Kind.TOOL_CALL, String.valueOf(use.input()), use));
        }
        if (status.equals("completed") || status.equals("failed")) {
            known.remove(id);
            Integer exitCode = exitCodeOf(call.object("rawOutput"));
            boolean failed = status.equals("failed") || (exitCode != null && exitCode != 0);
            transcript.add(AgentMessage.of(
                    AgentMessage.Kind.TOOL_RESULT,
                    outputOf(call),
                    open.end(open.find(id).orElseThrow(), failed, exitCode)));
        }
    }

    private AgentToolUse describe(String id, JsonFields call) {
        String kind = call.text("kind", "other");
        String title = call.text("title", kind);
        JsonFields input = call.object("rawInput");
        String asked = input.members().isEmpty() ? title : title + " " + WorkerJson.write(input);
        return switch (kind) {
            case "execute" -> AgentToolUse.shell(id, kind, input.text("command", title), directory);
            case "read", "edit", "delete", "move", "search" -> AgentToolUse.of(id, "fs", kind, asked);
            case "fetch" -> AgentToolUse.of(id, "web_fetch", kind, input.text("url", asked));
            default -> AgentToolUse.of(id, kind, kind, asked);
        };
    }

    /** The protocol has no place for it. These are OpenCode's, and that of the adapters for other CLIs. */
    private static @Nullable Integer exitCodeOf(JsonFields output) {
        Integer code = output.object("metadata").integer("exit");
        return code == null ? output.integer("exit_code") : code;
    }

    private static String outputOf(JsonFields call) {
        if (call.list("content").isEmpty()) {
            return WorkerJson.asText(Objects.requireNonNullElse(call.get("rawOutput"), ""));
        }
        return call.list("content").stream()
                .map(item -> JsonFields.of(item).object("content").text("text", WorkerJson.write(item)))
                .collect(Collectors.joining("\n"));
    }
}
