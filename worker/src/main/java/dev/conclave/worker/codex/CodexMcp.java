package dev.conclave.worker.codex;

import dev.conclave.worker.agent.McpServer;
import dev.conclave.worker.agent.Session;
import java.util.Collection;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Gives Codex the agent's MCP servers. */
final class CodexMcp {
    private CodexMcp() {}

    /** Tables for the end of {@code config.toml}. */
    static String settings(Session session, UnaryOperator<String> quote) {
        var tables = new StringBuilder();
        for (McpServer server : McpServer.allOf(session)) {
            // Codex's own limits are too short for a server that is first installed, or for the gateway's.
            tables.append("\n[mcp_servers." + server.name() + "]\nstartup_timeout_sec = 120\ntool_timeout_sec = 960\n");
            if (server.isRemote()) {
                tables.append("url = " + quote.apply(server.url()) + "\n");
            } else {
                // It passes on only the variables that are named, and a server needs the proxy's.
                tables.append("command = " + quote.apply(server.command().getFirst()) + "\n")
                        .append("args = " + listOf(server.arguments(), quote) + "\n")
                        .append("env_vars = " + listOf(session.environment().keySet(), quote) + "\n");
            }
        }
        return tables.toString();
    }

    private static String listOf(Collection<String> texts, UnaryOperator<String> quote) {
        return texts.stream().map(quote).collect(Collectors.joining(", ", "[", "]"));
    }
}
