package dev.conclave.scheduler.settings;

import dev.conclave.kit.text.Json;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The settings of one backend.
 *
 * @param apiKeyEnv null where it needs no key
 * @param defaultTemplate null where it uses no image
 * @param maxConcurrent null for no limit
 */
public record ComputeBackend(
        String alias,
        String backendType,
        String displayName,
        @Nullable String apiKeyEnv,
        boolean isActive,
        boolean isDefault,
        @Nullable String defaultTemplate,
        int defaultTimeoutSeconds,
        int defaultMemoryMb,
        BigDecimal costPerMinute,
        @Nullable Integer maxConcurrent) {

    /** With its nulls, so that what was read can be sent back to undo a change. */
    public ObjectNode toJson() {
        return Json.MAPPER
                .createObjectNode()
                .put("alias", alias)
                .put("backend_type", backendType)
                .put("display_name", displayName)
                .put("api_key_env", apiKeyEnv)
                .put("is_active", isActive)
                .put("is_default", isDefault)
                .put("default_template", defaultTemplate)
                .put("default_timeout_seconds", defaultTimeoutSeconds)
                .put("default_memory_mb", defaultMemoryMb)
                .put(
                        "cost_per_minute",
                        new BigDecimal(costPerMinute.stripTrailingZeros().toPlainString()))
                .put("max_concurrent", maxConcurrent);
    }
}
