package dev.conclave.worker.builtin.mcp;

import dev.conclave.worker.agent.McpServer;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.json.JsonFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Lists and calls the tools of one server. */
public final class McpClient {
    static final String REVISION = "2025-11-25";

    private static final int MAX_PAGES = 50;

    private final McpTransport transport;
    private int requests;

    public McpClient(McpServer server, Session session) throws IOException {
        transport = server.isRemote()
                ? new GatewayTransport(server.url())
                : new ProcessTransport(server.command(), session);
    }

    /** Opens the session, and returns each tool as the server describes it. */
    public List<JsonFields> open() throws IOException, InterruptedException {
        var tools = new ArrayList<JsonFields>();
        if (initialize().object("capabilities").get("tools") == null) {
            return tools;
        }
        JsonFields position = JsonFields.EMPTY;
        for (int pages = 0; pages < MAX_PAGES; pages++) {
            JsonFields page = ask("tools/list", position);
            page.list("tools").forEach(tool -> tools.add(JsonFields.of(tool)));
            String cursor = page.text("nextCursor");
            if (cursor == null) {
                return tools;
            }
            position = JsonFields.EMPTY.with("cursor", cursor);
        }
        throw new IOException("Its list of tools has more than " + MAX_PAGES + " pages.");
    }

    public JsonFields call(String tool, JsonFields arguments) throws IOException, InterruptedException {
        JsonFields parameters = JsonFields.EMPTY.with("name", tool).with("arguments", arguments);
        try {
            return ask("tools/call", parameters);
        } catch (GatewayTransport.SessionLostException notCarriedOut) {
            initialize();
            return ask("tools/call", parameters);
        }
    }

    public void close() {
        transport.close();
    }

    private JsonFields initialize() throws IOException, InterruptedException {
        JsonFields result = ask(
                "initialize",
                JsonFields.EMPTY
                        .with("protocolVersion", REVISION)
                        .with("capabilities", JsonFields.EMPTY)
                        .with(
                                "clientInfo",
                                JsonFields.EMPTY.with("name", "conclave").with("version", "1")));
        transport.send(message("notifications/initialized"));
        return result;
    }

    private JsonFields ask(String method, JsonFields parameters) throws IOException, InterruptedException {
        requests++;
        JsonFields answer =
                transport.send(message(method).with("id", "r" + requests).with("params", parameters));
        if (answer.get("result") == null) {
            throw new IOException(answer.object("error").text("message", "Its answer has no result."));
        }
        return answer.object("result");
    }

    private static JsonFields message(String method) {
        return JsonFields.EMPTY.with("jsonrpc", "2.0").with("method", method);
    }
}
