package dev.conclave.worker.builtin.models;

import dev.conclave.worker.json.JsonFields;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every call of one agent has in common.
 *
 * @param tools each with {@code name}, {@code description} and a JSON Schema as {@code parameters}
 */
public record CallSettings(
        String model,
        String instructions,
        List<JsonFields> tools,
        @Nullable BigDecimal temperature,
        @Nullable Integer maxTokens) {}
