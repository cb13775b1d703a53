package dev.conclave.scheduler.state;

import dev.conclave.protocol.Status;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One agent of a run.
 *
 * @param origin null for an agent of the run file
 * @param attempt its latest, from 1; 0 before the first
 * @param paused by its own switch, whatever that of the run says
 */
public record AgentState(
        String name,
        AgentOutline outline,
        @Nullable Origin origin,
        AgentProgress progress,
        int attempt,
        boolean paused,
        @Nullable Site site,
        AgentUsage usage,
        List<String> pullRequests) {

    private static final int MAX_PULL_REQUESTS = 10;

    /**
     * Which request of which round of synthesis asked for it. The job that prepares the run comes before any round.
     *
     * @param job null for a judge
     * @param subject the agent whose patch the job takes
     */
    public record Origin(
            int round,
            int index,
            @Nullable String job,
            @Nullable String subject) {}

    /** Where its latest attempt ran. */
    public record Site(@Nullable String backend, @Nullable String sandboxId) {}

    static AgentState waiting(String name, AgentOutline outline, @Nullable Origin origin) {
        return new AgentState(
                name, outline, origin, new AgentProgress.Waiting(), 0, false, null, AgentUsage.NONE, List.of());
    }

    public String status() {
        return switch (progress) {
            case AgentProgress.Waiting _ -> Status.QUEUED;
            case AgentProgress.Live live -> live.startedAt() == null ? Status.QUEUED : Status.RUNNING;
            case AgentProgress.Done done -> done.status();
        };
    }

    public boolean done() {
        return progress instanceof AgentProgress.Done;
    }

    /** Whether it has been told to stop, and has yet to. */
    public boolean isStopping() {
        return progress instanceof AgentProgress.Live live && live.stop() != null;
    }

    public boolean does(String job) {
        return origin != null && job.equals(origin.job());
    }

    AgentState withPullRequest(String url) {
        List<String> all = Stream.concat(pullRequests.stream(), Stream.of(url))
                .distinct()
                .limit(MAX_PULL_REQUESTS)
                .toList();
        return new AgentState(name, outline, origin, progress, attempt, paused, site, usage, all);
    }

    boolean waits() {
        return progress instanceof AgentProgress.Waiting;
    }

    /** The backend that its live attempt is on, or may come to be on. */
    Optional<String> backendHeld() {
        return Optional.ofNullable(site == null ? outline.backend() : site.backend())
                .filter(_ -> progress instanceof AgentProgress.Live);
    }

    AgentState placedOn(String node, @Nullable String narrowedTo) {
        return new AgentState(
                name,
                narrowedTo == null ? outline : outline.on(narrowedTo),
                origin,
                new AgentProgress.Live(node, List.of(), null, null),
                attempt + 1,
                paused,
                null,
                usage,
                pullRequests);
    }

    AgentState with(AgentProgress next) {
        return new AgentState(name, outline, origin, next, attempt, paused, site, usage, pullRequests);
    }

    AgentState with(Site next) {
        return new AgentState(name, outline, origin, progress, attempt, paused, next, usage, pullRequests);
    }

    AgentState with(AgentUsage next) {
        return new AgentState(name, outline, origin, progress, attempt, paused, site, next, pullRequests);
    }

    AgentState withPaused(boolean next) {
        return new AgentState(name, outline, origin, progress, attempt, next, site, usage, pullRequests);
    }
}
