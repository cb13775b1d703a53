package dev.conclave.scheduler.store;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a run from its submission.
 *
 * @param owner the submitter, or for a request over Kafka the token that {@code kafka.run_as} names
 * @param profile null for a rejected run
 */
public record RunSubmission(
        String id,
        String startedBy,
        String owner,
        @Nullable String profile,
        String task,
        Map<String, String> metadata,
        Instant createdAt) {}
