package dev.conclave.runapi.store;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a run from its submission.
 *
 * @param profile null for a rejected run
 */
public record Heading(
        String id,
        String startedBy,
        @Nullable String profile,
        String task,
        Map<String, String> metadata,
        Instant createdAt) {}
