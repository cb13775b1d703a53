package dev.conclave.worker.builtin.mcp;

import dev.conclave.worker.builtin.gateway.GatewayClient;
import dev.conclave.worker.builtin.gateway.Response;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Streamable HTTP as the gateway speaks it: each event is one line, the answer is the last, and it always comes. */
final class GatewayTransport implements McpTransport {
    /** The server has forgotten the session. */
    static final class SessionLostException extends IOException {
        private static final long serialVersionUID = 1;

        SessionLostException(String reason) {
            super(reason);
        }
    }

    private final GatewayClient server;
    private final Map<String, String> headers = new HashMap<>();

    GatewayTransport(String url) {
        server = new GatewayClient(url);
    }

    @Override
    public JsonFields send(JsonFields message) throws IOException, InterruptedException {
        boolean opens = message.text("method", "").equals("initialize");
        if (opens) {
            headers.clear();
        }
        Response response = server.post("", headers, message);
        if (response.status() / 100 != 2) {
            throw response.status() == 404
                    ? new SessionLostException(response.reason())
                    : new IOException(response.reason());
        }
        String body = response.body().strip();
        JsonFields answer = response.header("content-type").startsWith("text/event-stream")
                ? JsonFields.of(WorkerJson.parse(body.substring(body.lastIndexOf("\ndata: ") + "\ndata: ".length()))
                        .orElse(null))
                : response.json();
        if (opens) {
            headers.put("MCP-Protocol-Version", answer.object("result").text("protocolVersion", McpClient.REVISION));
            if (!response.header("mcp-session-id").isEmpty()) {
                headers.put("Mcp-Session-Id", response.header("mcp-session-id"));
            }
        }
        return answer;
    }

    /** The server ends an idle session by itself. */
    @Override
    public void close() {}
}
