package dev.conclave.worker.builtin.tools;

import dev.conclave.worker.agent.McpServer;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.builtin.mcp.McpClient;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** One tool of an MCP server. */
final class McpTool implements Tool {
    /** Providers take no longer name. */
    private static final int LONGEST_NAME = 64;

    private final McpClient client;
    private final String server;
    private final JsonFields described;

    private McpTool(McpClient client, String server, JsonFields described) {
        this.client = client;
        this.server = server;
        this.described = described;
    }

    /** Those of all the agent's servers. It goes on without a server that fails, and says so. */
    static List<McpTool> allOf(Session session) throws IOException, InterruptedException {
        var tools = new ArrayList<McpTool>();
        for (McpServer server : McpServer.allOf(session)) {
            var client = new McpClient(server, session);
            int before = tools.size();
            try {
                client.open().forEach(described -> tools.add(new McpTool(client, server.name(), described)));
            } catch (IOException e) {
                session.note("The agent goes on without the MCP server '" + server.name() + "'. " + e.getMessage());
            } finally {
                if (tools.size() == before) {
                    client.close();
                }
            }
        }
        return tools;
    }

    /** A name that had to be changed ends in a hash, so that two stay apart. */
    String name() {
        String whole = "mcp__" + server + "__" + described.text("name", "");
        String plain = whole.replaceAll("[^A-Za-z0-9_-]", "_");
        return plain.equals(whole) && plain.length() <= LONGEST_NAME
                ? plain
                : plain.substring(0, Math.min(plain.length(), LONGEST_NAME - 9)) + "_"
                        + Integer.toHexString(whole.hashCode());
    }

    /** OpenAI refuses a schema with no {@code properties}. */
    JsonFields definition() {
        JsonFields schema = described.object("inputSchema");
        return JsonFields.EMPTY
                .with("name", name())
                .with("description", described.text("description", described.text("name", "")))
                .with("parameters", schema.with("type", "object").with("properties", schema.object("properties")));
    }

    @Override
    public String summary(JsonFields arguments) {
        return WorkerJson.write(arguments);
    }

    @Override
    public ToolResult run(ToolArguments arguments) throws ToolException, InterruptedException {
        JsonFields result;
        try {
            result = client.call(described.text("name", ""), arguments.given());
        } catch (IOException e) {
            throw new ToolException("The call of the MCP server '" + server + "' failed. " + e.getMessage());
        }
        String text = result.list("content").stream()
                .map(JsonFields::of)
                .map(McpTool::textOf)
                .collect(Collectors.joining("\n"));
        Object structured = result.get("structuredContent");
        return new ToolResult(
                text.isEmpty() && structured != null ? WorkerJson.write(structured) : text,
                result.isTrue("isError"),
                null);
    }

    @Override
    public void close() {
        client.close();
    }

    private static String textOf(JsonFields part) {
        String type = part.text("type", "");
        return switch (type) {
            case "text" -> part.text("text", "");
            case "resource" -> part.object("resource").text("text", "[a file that is not text]");
            case "resource_link" -> part.text("name", "") + ": " + part.text("uri", "");
            default -> "[" + type + ", which cannot be shown]";
        };
    }
}
