package dev.conclave.worker.builtin.models;

import dev.conclave.worker.json.JsonFields;
import java.util.List;
import java.util.Set;

/** Thinking that a provider has signed or encrypted, which holds only after the very text that it followed. */
final class SignedThinking {
    /** The blocks of the Messages API, and the item of the Responses API. */
    private static final Set<String> TYPES = Set.of("thinking", "redacted_thinking", "reasoning");

    private SignedThinking() {}

    static boolean is(Object block) {
        return TYPES.contains(JsonFields.of(block).text("type", ""));
    }

    /** The turn without it, in whichever API's form. Gemini's signatures stay, since it refuses a call that lacks one. */
    static JsonFields removedFrom(JsonFields message) {
        if (message.list("reasoning_details").stream().anyMatch(SignedThinking::isAnthropics)) {
            return JsonFragments.without(JsonFragments.without(message, "reasoning_details"), "reasoning");
        }
        List<?> blocks = message.list("content");
        List<?> rest = blocks.stream().filter(block -> !is(block)).toList();
        return rest.size() == blocks.size() ? message : message.with("content", rest);
    }

    /** OpenRouter takes a detail that names no format for Anthropic's. */
    private static boolean isAnthropics(Object detail) {
        return JsonFields.of(detail).text("format", "anthropic").startsWith("anthropic");
    }
}
