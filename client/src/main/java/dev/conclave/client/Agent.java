package dev.conclave.client;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One agent of a run.
 *
 * @param status queued, running, succeeded, failed, cancelled or skipped
 * @param attempt its last attempt, from 1; 0 if it has had none
 * @param tokens what the gateway metered, over all classes and attempts
 * @param json the agent as the server sent it, with any field that this record lacks, such as {@code output}
 */
public record Agent(
        String name,
        String status,
        boolean paused,
        int attempt,
        @Nullable Failure failure,
        @Nullable String answer,
        @Nullable String model,
        @Nullable String backend,
        long tokens,
        BigDecimal costUsd,
        @Nullable Duration duration,
        List<Artifact> artifacts,
        JsonObject json) {
    /**
     * Why an agent did not succeed.
     *
     * @param kind such as exit_code, timeout, budget or revoked
     */
    public record Failure(String kind, String message) {}

    /** A file that an agent left. {@link ConclaveClient#artifact} reads it. */
    public record Artifact(String name, String sha256, long bytes) {}

    /** Its changes to the run's repository, unless it has none. */
    public Optional<Artifact> patch() {
        return artifacts.stream()
                .filter(file -> file.name().equals("changes.patch") && file.bytes() > 0)
                .findFirst();
    }

    /** The paths that it changed, or the first of very many. */
    public List<String> filesChanged() {
        return json.texts("files_changed");
    }

    /** The URLs of the pull requests that it opened. */
    public List<String> pullRequests() {
        return json.texts("pull_requests");
    }

    static Agent from(JsonObject json) {
        JsonObject tokens = json.object("tokens").orElse(JsonObject.empty());
        return new Agent(
                json.text("name").orElse(""),
                json.text("status").orElse(""),
                json.flag("paused").orElse(false),
                json.integer("attempt").orElse(0),
                json.object("failure")
                        .map(failure -> new Failure(
                                failure.text("kind").orElse(""),
                                failure.text("message").orElse("")))
                        .orElse(null),
                json.text("answer").orElse(null),
                json.text("model").orElse(null),
                json.text("backend").orElse(null),
                Stream.of("input", "output", "cache_read", "cache_write")
                        .mapToLong(kind -> tokens.whole(kind).orElse(0L))
                        .sum(),
                json.decimal("cost_usd").orElse(BigDecimal.ZERO),
                json.whole("duration_ms").map(Duration::ofMillis).orElse(null),
                json.objects("artifacts").stream()
                        .map(file -> new Artifact(
                                file.text("name").orElse(""),
                                file.text("sha256").orElse(""),
                                file.whole("bytes").orElse(0L)))
                        .toList(),
                json);
    }
}
