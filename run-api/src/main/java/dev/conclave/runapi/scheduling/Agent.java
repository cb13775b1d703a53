package dev.conclave.runapi.scheduling;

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
public record Agent(
        String name,
        Outline outline,
        @Nullable Origin origin,
        Progress progress,
        int attempt,
        boolean paused,
        @Nullable Site site,
        Usage usage,
        List<String> pullRequests) {
    public static final String PREPARE = "prepare";
    public static final String CHECK = "check";
    public static final String PULL_REQUEST = "pull_request";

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

    static Agent waiting(String name, Outline outline, @Nullable Origin origin) {
        return new Agent(name, outline, origin, new Progress.Waiting(), 0, false, null, Usage.NONE, List.of());
    }

    public String status() {
        return switch (progress) {
            case Progress.Waiting _ -> Status.QUEUED;
            case Progress.Live live -> live.startedAt() == null ? Status.QUEUED : Status.RUNNING;
            case Progress.Done done -> done.status();
        };
    }

    public boolean done() {
        return progress instanceof Progress.Done;
    }

    public boolean does(String job) {
        return origin != null && job.equals(origin.job());
    }

    Agent withPullRequest(String url) {
        List<String> all = Stream.concat(pullRequests.stream(), Stream.of(url))
                .distinct()
                .limit(MAX_PULL_REQUESTS)
                .toList();
        return new Agent(name, outline, origin, progress, attempt, paused, site, usage, all);
    }

    boolean waits() {
        return progress instanceof Progress.Waiting;
    }

    /** The backend that its live attempt is on, or may come to be on. */
    Optional<String> backendHeld() {
        return Optional.ofNullable(site == null ? outline.backend() : site.backend())
                .filter(_ -> progress instanceof Progress.Live);
    }

    Agent placedOn(String node, @Nullable String narrowedTo) {
        return new Agent(
                name,
                narrowedTo == null ? outline : outline.on(narrowedTo),
                origin,
                new Progress.Live(node, List.of(), null, null),
                attempt + 1,
                paused,
                null,
                usage,
                pullRequests);
    }

    Agent with(Progress next) {
        return new Agent(name, outline, origin, next, attempt, paused, site, usage, pullRequests);
    }

    Agent with(Site next) {
        return new Agent(name, outline, origin, progress, attempt, paused, next, usage, pullRequests);
    }

    Agent with(Usage next) {
        return new Agent(name, outline, origin, progress, attempt, paused, site, next, pullRequests);
    }

    Agent withPaused(boolean next) {
        return new Agent(name, outline, origin, progress, attempt, next, site, usage, pullRequests);
    }
}
