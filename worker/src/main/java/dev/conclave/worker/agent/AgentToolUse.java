package dev.conclave.worker.agent;

import org.jspecify.annotations.Nullable;

/**
 * A tool call, and how it ended once it has.
 *
 * @param name shell, fs, http, browser, web_search, web_fetch, or else the agent's own name for it
 * @param input what was asked; the bridge shortens it, after redaction
 */
public record AgentToolUse(
        @Nullable String callId,
        String name,
        @Nullable String nativeName,
        @Nullable String input,
        @Nullable String command,
        @Nullable String directory,
        @Nullable Ending ending) {

    /** The duration is absent when the start of the call was not seen. */
    public record Ending(
            boolean failed,
            @Nullable Integer exitCode,
            @Nullable Long durationMs) {}

    public static AgentToolUse of(
            @Nullable String callId, String name, @Nullable String nativeName, @Nullable String input) {
        return new AgentToolUse(callId, name, nativeName, input, null, null, null);
    }

    public static AgentToolUse shell(
            @Nullable String callId, @Nullable String nativeName, String command, @Nullable String directory) {
        return new AgentToolUse(callId, "shell", nativeName, command, command, directory, null);
    }

    public AgentToolUse ended(Ending how) {
        return new AgentToolUse(callId, name, nativeName, input, command, directory, how);
    }
}
