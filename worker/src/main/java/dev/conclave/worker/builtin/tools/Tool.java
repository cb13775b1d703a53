package dev.conclave.worker.builtin.tools;

import dev.conclave.worker.json.JsonFields;
import java.io.IOException;

/** Something that the model can call. */
interface Tool {
    /** What a call asks for, in a line for the audit trail. The arguments have not been checked. */
    String summary(JsonFields arguments);

    /**
     * Does what is asked.
     *
     * @throws ToolException if that is wrong in a way that the model can put right
     */
    ToolResult run(ToolArguments arguments) throws ToolException, IOException, InterruptedException;

    /** Ends whatever it keeps running between calls. */
    default void close() {}
}
