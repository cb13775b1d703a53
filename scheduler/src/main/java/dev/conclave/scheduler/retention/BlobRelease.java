package dev.conclave.scheduler.retention;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Blobs that were given up together. Each may still have other uses.
 *
 * @param id that of the event, if there is one
 * @param eventType null, like the run, for uploads that no run has used
 * @param lastUse whoever stored one of the blobs after this may be about to use it
 */
public record BlobRelease(
        String id,
        @Nullable String runId,
        @Nullable String eventType,
        String actor,
        List<String> blobs,
        Instant lastUse,
        Instant releasedAt) {}
