package dev.conclave.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.BridgeLimits;
import dev.conclave.worker.agent.Drivers;
import dev.conclave.worker.agent.Inbox;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.Dialect;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.Line;
import dev.conclave.worker.workspace.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Runs a driver in a real workspace, keeping its messages in a list. */
public final class Fixture implements Transcript {
    public static final BridgeLimits LIMITS = new BridgeLimits(1 << 20, 4 << 20, 1000, 3, 1 << 20, 10_000, 16 << 20);
    public static final Timing QUICK =
            new Timing(Duration.ofMillis(200), Duration.ofMillis(300), Duration.ofSeconds(30));

    public final Inbox inbox = new Inbox();
    public final List<AgentMessage> messages = Collections.synchronizedList(new ArrayList<>());

    @Override
    public void add(AgentMessage message) {
        messages.add(message);
    }

    @Override
    public boolean isFull() {
        return false;
    }

    public static WorkerEnvironment sandbox(Path folder) throws IOException {
        return WorkerEnvironment.of(Map.of(
                "CONCLAVE_SOCKETS", folder.toString(),
                "CONCLAVE_SANDBOX_TOKEN", "the-token",
                "CONCLAVE_WORKSPACE",
                        Files.createDirectories(folder.resolve("workspace")).toString(),
                "CONCLAVE_STATE",
                        Files.createDirectories(folder.resolve("state")).toString(),
                "HOME", Files.createDirectories(folder.resolve("home")).toString(),
                "PATH", "/usr/bin:/bin"));
    }

    public static JsonFields json(String text) {
        return (JsonFields) WorkerJson.parse(text).orElseThrow();
    }

    public static JsonFields shell(String script) {
        return json("{\"driver\": \"command\", \"task\": \"the task\", \"max_turns\": 7}")
                .with("command", List.of("sh", "-c", script));
    }

    public Session session(Path folder, JsonFields fields) throws IOException {
        return Workspace.prepare(
                sandbox(folder), new WorkerAssignment("run-1", "solo", fields, LIMITS), 3128, this, inbox, QUICK);
    }

    public Outcome run(Path folder, JsonFields fields) throws IOException, InterruptedException {
        return Drivers.named(fields.text("driver")).run(session(folder, fields));
    }

    /** Reads a recording of a real CLI, which ended with that exit status. */
    public static Outcome replay(Dialect dialect, String recording, int status) throws IOException {
        try (InputStream lines = Fixture.class.getResourceAsStream("/recordings/" + recording + ".jsonl")) {
            return feed(dialect, new String(lines.readAllBytes(), UTF_8), status);
        }
    }

    public static Outcome feed(Dialect dialect, String lines, int status) {
        lines.lines().forEach(line -> dialect.onLine(new Line(line, false)));
        return dialect.verdict(new Exit(status, "the last error\n"));
    }

    /** {@code succeeded: ANSWER} or {@code KIND: MESSAGE}. */
    public static String describe(Outcome outcome) {
        return switch (outcome) {
            case Outcome.Succeeded success -> "succeeded: " + success.answer().text();
            case Outcome.Failed failed -> failed.kind().name().toLowerCase(Locale.ROOT) + ": " + failed.message();
        };
    }

    public static Answer answerOf(Outcome outcome) {
        assertThat(describe(outcome)).startsWith("succeeded");
        return ((Outcome.Succeeded) outcome).answer();
    }

    /** The kinds of the messages, in lower case and in order. */
    public String kinds() {
        return messages.stream()
                .map(message -> message.kind().name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(" "));
    }

    public List<AgentMessage> of(AgentMessage.Kind kind) {
        return messages.stream().filter(message -> message.kind() == kind).toList();
    }
}
