package dev.conclave.worker.builtin.tools;

import org.jspecify.annotations.Nullable;

/** What a tool gave back. Only a command that exited by itself has an exit code. */
public record ToolResult(
        String text, boolean failed, @Nullable Integer exitCode) {
    static ToolResult of(String text) {
        return new ToolResult(text, false, null);
    }

    static ToolResult error(String reason) {
        return new ToolResult("Error: " + reason, true, null);
    }
}
