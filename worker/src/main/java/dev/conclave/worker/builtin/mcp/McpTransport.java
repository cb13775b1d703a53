package dev.conclave.worker.builtin.mcp;

import dev.conclave.worker.json.JsonFields;
import java.io.IOException;

/** Carries JSON-RPC messages to one server. */
interface McpTransport {
    /** Returns the answer, or an empty object for a message with no id. */
    JsonFields send(JsonFields message) throws IOException, InterruptedException;

    void close();
}
