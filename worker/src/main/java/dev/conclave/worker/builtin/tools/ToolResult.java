package dev.conclave.worker.builtin.tools;

import dev.conclave.worker.agent.AgentMessage;
import org.jspecify.annotations.Nullable;

/** What a tool gave back. Only a command that exited by itself has an exit code. */
public record ToolResult(
        String text, boolean failed, @Nullable Integer exitCode, AgentMessage.@Nullable Attachment attachment) {
    public ToolResult(String text, boolean failed, @Nullable Integer exitCode) {
        this(text, failed, exitCode, null);
    }

    static ToolResult of(String text) {
        return new ToolResult(text, false, null);
    }

    static ToolResult error(String reason) {
        return new ToolResult("Error: " + reason, true, null);
    }
}
