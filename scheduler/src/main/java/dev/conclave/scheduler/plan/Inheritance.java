package dev.conclave.scheduler.plan;

import dev.conclave.schemas.Artifact;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a run takes from its parent. It names every blob that the run needs, so the parent may be deleted meanwhile.
 *
 * @param base null where the parent prepared no workspace
 * @param pullRequest null where no earlier run has opened one
 */
public record Inheritance(
        ParentLink link,
        @Nullable Base base,
        List<Fork> forks,
        @Nullable PullRequest pullRequest) {

    /** The workspace as the first run's setup left it. */
    public record Base(
            @Nullable String commit,
            StoredFile snapshot,
            @Nullable StoredFile setupLayer) {}

    public record StoredFile(String name, String sha256, long bytes) {
        public static StoredFile of(Artifact artifact) {
            return new StoredFile(artifact.getName(), artifact.getSha256(), artifact.getBytes());
        }

        public Artifact toRecord() {
            return new Artifact(name, sha256, bytes);
        }
    }

    /**
     * Where some of the run's agents start.
     *
     * @param patch the SHA-256 of the changes that they start with
     * @param transcript that of the conversation that they go on with
     * @param conclusion what a council concluded
     */
    public record Fork(
            List<String> agents,
            @Nullable String patch,
            @Nullable String transcript,
            String summary,
            @Nullable String conclusion) {}

    /** One that an earlier run opened, with the SHA-256 of the patch that was last pushed to it. */
    public record PullRequest(String url, String branch, String patch) {}

    public Optional<Fork> forkOf(String agent) {
        return forks.stream().filter(fork -> fork.agents().contains(agent)).findFirst();
    }
}
