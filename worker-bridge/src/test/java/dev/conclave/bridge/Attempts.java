package dev.conclave.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Message;
import dev.conclave.schemas.Policy;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import dev.conclave.testing.TopicProbe;
import dev.conclave.worker.Worker;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.WorkerEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Plays the scheduler and the sandbox manager for a bridge under test. */
final class Attempts {
    private final TestPlatform platform;
    private final TopicProbe<Event> events;

    Attempts(TestPlatform platform) {
        this.platform = platform;
        events = platform.probe(Topics.EVENTS);
    }

    static Assignment.Builder shell(String script) {
        return Assignment.newBuilder()
                .setDriver("command")
                .setEnvironment("sandbox")
                .setTask("the task")
                .setMaxTurns(1)
                .setCommand(Json.MAPPER.writeValueAsString(List.of("sh", "-c", script)));
    }

    /** The token of each run is its id. */
    void grant(String run, Assignment.Builder assignment, Instant expiry) {
        Grant grant = Grant.newBuilder()
                .setTokenSha256(Tokens.sha256(run))
                .setRunId(run)
                .setAgent("solo")
                .setAttempt(1)
                .setPolicy(Policy.newBuilder()
                        .setProfile("default")
                        .setNetworkMode("private")
                        .build())
                .setAssignment(assignment.build())
                .setExpiresAt(expiry)
                .build();
        platform.publish(Topics.GRANTS, grant.getTokenSha256(), grant);
    }

    void withdraw(String run) {
        platform.publish(Topics.GRANTS, Tokens.sha256(run), null);
    }

    Map<String, String> variables(String run, Path folder) throws IOException {
        return Map.of(
                "CONCLAVE_SOCKETS", platform.platform().sockets().path().toString(),
                "CONCLAVE_SANDBOX_TOKEN", run,
                "CONCLAVE_WORKSPACE",
                        Files.createDirectories(folder.resolve("workspace")).toString(),
                "CONCLAVE_STATE",
                        Files.createDirectories(folder.resolve("state")).toString(),
                "HOME", Files.createDirectories(folder.resolve("home")).toString(),
                "PATH", "/usr/bin:/bin");
    }

    /** Starts the real worker on a thread. The result is its exit status. */
    CompletableFuture<Integer> startWorker(String run, Path folder) throws IOException {
        var worker = new Worker(WorkerEnvironment.of(variables(run, folder)), Timing.USUAL);
        return CompletableFuture.supplyAsync(
                worker::run, task -> Thread.ofPlatform().daemon().start(task));
    }

    /** Starts it as a manager would: in a JVM of its own, with no other variable, and so with no locale. */
    Process startWorkerProcess(String run, Path folder) throws IOException {
        var launch = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                "dev.conclave.worker.Main");
        launch.environment().clear();
        launch.environment().putAll(variables(run, folder));
        return launch.start();
    }

    AgentFinished run(String run, Assignment.Builder assignment, Path folder) throws Exception {
        grant(run, assignment, null);
        assertThat(startWorker(run, folder).get(2, TimeUnit.MINUTES)).isZero();
        // No waiting: a worker may exit only once Kafka has its verdict.
        return eventsOf(run).getLast().getAgentFinished();
    }

    AgentFinished awaitEnd(String run) {
        return events.await(event -> event.getRunId().equals(run) && event.getAgentFinished() != null)
                .getAgentFinished();
    }

    void awaitMessage(String run, String content) {
        events.await(event -> event.getRunId().equals(run)
                && event.getMessage() != null
                && event.getMessage().getContent().equals(content));
    }

    List<Event> eventsOf(String run) {
        return events.all().stream()
                .filter(event -> event.getRunId().equals(run))
                .toList();
    }

    List<Message> messagesOf(String run) {
        return eventsOf(run).stream()
                .map(Event::getMessage)
                .filter(Objects::nonNull)
                .toList();
    }
}
