package dev.conclave.worker.agent;

import org.jspecify.annotations.Nullable;

/**
 * Something that the agent said or did.
 *
 * @param truncated whether the content is only the start of what there was
 * @param parentCallId the tool call whose subagent this comes from
 */
public record AgentMessage(
        Kind kind,
        String content,
        boolean truncated,
        @Nullable AgentToolUse tool,
        @Nullable String parentCallId,
        @Nullable Attachment attachment) {

    /** A small file that travels with the message, and becomes an artifact of its audit row. */
    public record Attachment(String name, String base64) {}

    public AgentMessage(
            Kind kind, String content, boolean truncated, @Nullable AgentToolUse tool, @Nullable String parentCallId) {
        this(kind, content, truncated, tool, parentCallId, null);
    }

    public enum Kind {
        TEXT,
        THINKING,
        TOOL_CALL,
        TOOL_RESULT,
        USAGE,
        RESULT,
        STDERR,
        RAW,
        TERMINAL,
        USER
    }

    public static AgentMessage of(Kind kind, String content) {
        return new AgentMessage(kind, content, false, null, null);
    }

    public static AgentMessage of(Kind kind, String content, AgentToolUse tool) {
        return new AgentMessage(kind, content, false, tool, null);
    }

    public AgentMessage under(@Nullable String callId) {
        return new AgentMessage(kind, content, truncated, tool, callId, attachment);
    }

    public AgentMessage with(@Nullable Attachment file) {
        return new AgentMessage(kind, content, truncated, tool, parentCallId, file);
    }
}
