package dev.conclave.worker.builtin.tools;

import dev.conclave.worker.json.JsonObject;
import java.io.IOException;

/** Something that the model can call. */
interface Tool {
    /** What a call asks for, in a line for the audit trail. The arguments have not been checked. */
    String summary(JsonObject arguments);

    /**
     * Does what is asked.
     *
     * @throws ToolException if that is wrong in a way that the model can put right
     */
    ToolResult run(Arguments arguments) throws ToolException, IOException, InterruptedException;

    /** Ends whatever it keeps running between calls. */
    default void close() {}
}
