package dev.conclave.runapi.scheduling;

import java.util.List;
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
        Usage usage) {

    /** Which request of which round of synthesis asked for it. */
    public record Origin(int round, int index) {}

    /** Where its latest attempt ran. */
    public record Site(@Nullable String backend, @Nullable String sandboxId) {}

    static Agent waiting(String name, Outline outline, @Nullable Origin origin) {
        return new Agent(name, outline, origin, new Progress.Waiting(), 0, false, null, Usage.NONE);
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

    boolean waits() {
        return progress instanceof Progress.Waiting;
    }

    Agent placedOn(String node) {
        return new Agent(
                name,
                outline,
                origin,
                new Progress.Live(node, List.of(), null, null),
                attempt + 1,
                paused,
                null,
                usage);
    }

    Agent with(Progress next) {
        return new Agent(name, outline, origin, next, attempt, paused, site, usage);
    }

    Agent with(Site next) {
        return new Agent(name, outline, origin, progress, attempt, paused, next, usage);
    }

    Agent with(Usage next) {
        return new Agent(name, outline, origin, progress, attempt, paused, site, next);
    }

    Agent withPaused(boolean next) {
        return new Agent(name, outline, origin, progress, attempt, next, site, usage);
    }
}
