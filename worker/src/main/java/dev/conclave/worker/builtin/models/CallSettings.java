package dev.conclave.worker.builtin.models;

import dev.conclave.worker.json.JsonFields;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every call of one agent has in common.
 *
 * @param tools each with {@code name}, {@code description} and a JSON Schema as {@code parameters}
 * @param images those that come with the task
 * @param cacheKey sends the calls of one conversation to the same one of a provider's caches
 */
public record CallSettings(
        String model,
        String instructions,
        List<JsonFields> tools,
        List<Image> images,
        String cacheKey,
        @Nullable BigDecimal temperature,
        @Nullable Integer maxTokens,
        @Nullable String effort) {

    public record Image(String mediaType, String base64) {
        String dataUrl() {
            return "data:" + mediaType + ";base64," + base64;
        }
    }

    /** Writing to Anthropic's cache costs a quarter more, which an agent with no tools has no second call to win back. */
    boolean isWorthCaching() {
        return !tools.isEmpty();
    }

    @Nullable
    BigDecimal outputLimit() {
        return maxTokens == null ? null : new BigDecimal(maxTokens);
    }
}
