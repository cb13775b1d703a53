package dev.conclave.scheduler.store;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which runs to list. A filter that is null or empty admits all.
 *
 * @param words each must be part of the id, the task or the name of the repository, in any letter case
 * @param since included
 * @param until not included
 * @param beforeSeq where the last page ended
 */
public record RunFilter(
        List<String> statuses,
        List<String> words,
        @Nullable Instant since,
        @Nullable Instant until,
        @Nullable String startedBy,
        @Nullable String owner,
        @Nullable String repository,
        @Nullable String parent,
        Map<String, String> metadata,
        @Nullable Long beforeSeq,
        int limit) {

    /** The same filter for so many runs before that place. */
    public RunFilter slice(@Nullable Long before, int count) {
        return new RunFilter(
                statuses, words, since, until, startedBy, owner, repository, parent, metadata, before, count);
    }
}
