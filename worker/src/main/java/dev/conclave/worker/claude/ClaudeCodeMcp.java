package dev.conclave.worker.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.McpServer;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Gives Claude Code the agent's MCP servers. */
final class ClaudeCodeMcp {
    private ClaudeCodeMcp() {}

    /** As one word, since the flag would take every word that follows it for another file. */
    static List<String> arguments(Session session) throws IOException {
        JsonFields servers = JsonFields.EMPTY;
        for (McpServer server : McpServer.allOf(session)) {
            servers = servers.with(
                    server.name(),
                    server.isRemote()
                            ? JsonFields.EMPTY.with("type", "http").with("url", server.url())
                            : JsonFields.EMPTY
                                    .with("command", server.command().getFirst())
                                    .with("args", server.arguments()));
        }
        if (servers.members().isEmpty()) {
            return List.of();
        }
        Path file = Files.write(
                session.scratch().resolve("mcp.json"),
                WorkerJson.write(JsonFields.EMPTY.with("mcpServers", servers)).getBytes(UTF_8));
        return List.of("--mcp-config=" + FileNames.text(file));
    }
}
