package dev.conclave.worker.agent;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.List;

/**
 * An MCP server that a driver is to give its agent.
 *
 * @param command of one that runs in the sandbox, on standard input and output; empty for one behind the gateway
 * @param url where the gateway serves one of that name
 */
public record McpServer(String name, List<String> command, String url) {
    public static List<McpServer> allOf(Session session) {
        return session.assignment().fields().list("mcp").stream()
                .map(JsonFields::of)
                .map(entry -> new McpServer(
                        entry.text("name", ""),
                        entry.list("command").stream().map(WorkerJson::asText).toList(),
                        session.gateway() + "/mcp/" + entry.text("name", "")))
                .toList();
    }

    public boolean isRemote() {
        return command.isEmpty();
    }

    /** The command's words after the program. */
    public List<String> arguments() {
        return command.subList(1, command.size());
    }
}
