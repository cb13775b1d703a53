package dev.conclave.worker.agent;

import org.jspecify.annotations.Nullable;

/**
 * Something that the agent said or did.
 *
 * @param truncated whether the content is only the start of what there was
 * @param parentCallId the tool call whose subagent this comes from
 */
public record Message(
        Kind kind,
        String content,
        boolean truncated,
        @Nullable ToolUse tool,
        @Nullable String parentCallId,
        @Nullable Attachment attachment) {

    /** A small file that travels with the message, and becomes an artifact of its audit row. */
    public record Attachment(String name, String base64) {}

    public Message(
            Kind kind, String content, boolean truncated, @Nullable ToolUse tool, @Nullable String parentCallId) {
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
        TERMINAL
    }

    public static Message of(Kind kind, String content) {
        return new Message(kind, content, false, null, null);
    }

    public static Message of(Kind kind, String content, ToolUse tool) {
        return new Message(kind, content, false, tool, null);
    }

    public Message under(@Nullable String callId) {
        return new Message(kind, content, truncated, tool, callId, attachment);
    }

    public Message with(@Nullable Attachment file) {
        return new Message(kind, content, truncated, tool, parentCallId, file);
    }
}
