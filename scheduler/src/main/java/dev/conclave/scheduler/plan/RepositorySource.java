package dev.conclave.scheduler.plan;

import dev.conclave.schemas.Repository;
import org.jspecify.annotations.Nullable;

/**
 * Where a run's repository comes from. With neither a name nor a bundle, it is made of the run's {@code files}.
 *
 * @param branch the branch that the run file names, after which the agents' own are named
 */
public record RepositorySource(
        @Nullable String name,
        @Nullable String ref,
        @Nullable String bundle,
        @Nullable String branch,
        String branchPrefix) {

    public Repository pinnedAt(@Nullable String baseCommit) {
        return Repository.newBuilder()
                .setName(name)
                .setRef(ref)
                .setBundle(bundle)
                .setBaseCommit(baseCommit)
                .build();
    }
}
