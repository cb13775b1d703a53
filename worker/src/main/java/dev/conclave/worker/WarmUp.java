package dev.conclave.worker;

import dev.conclave.worker.agent.AgentMessage;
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
import dev.conclave.worker.link.FrameEncoder;
import dev.conclave.worker.workspace.Artifacts;
import dev.conclave.worker.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a worker does while it waits in the warm pool: it runs {@code echo} as an agent, in a folder that it then
 * removes, and sends nothing. A JVM does all that several times faster the second time.
 */
final class WarmUp implements Transcript {
    private static final String ASSIGNMENT = """
            {"run": "dry", "agent": "dry",
             "limits": {"line_bytes": 1024, "output_bytes": 1024, "artifact_bytes": 0, "artifacts": 0,
                        "text_bytes": 1024, "messages": 10, "message_bytes": 1024},
             "assignment": {"driver": "command", "output": "text", "max_turns": 1, "task": "dry",
                            "command": ["/bin/echo", "dry"]}}""";

    private WarmUp() {}

    static void perform(WorkerEnvironment sandbox, int port, Timing timing) throws IOException, InterruptedException {
        Path folder = Files.createDirectory(sandbox.state().resolve("dry-run"));
        try {
            WorkerAssignment assignment = WorkerAssignment.of(
                    JsonFields.of(WorkerJson.parse(ASSIGNMENT).orElseThrow()));
            var scratch =
                    new WorkerEnvironment(sandbox.sockets(), "", folder, folder, Map.of("HOME", folder.toString()));
            Session session = Workspace.prepare(scratch, assignment, port, new WarmUp(), new Inbox(), timing);
            Outcome outcome = Drivers.named(assignment.driver()).run(session);
            var _ = Artifacts.collect(List.of(), scratch.out(), assignment.limits(), session.transcript());
            var _ = FrameEncoder.verdict(outcome, null, assignment.limits());
        } catch (IOException | RuntimeException e) {
            // An image may lack the program. If something else is wrong, the real agent reports it.
        } finally {
            remove(folder);
        }
    }

    @Override
    public void add(AgentMessage message) {}

    @Override
    public boolean isFull() {
        return false;
    }

    private static void remove(Path folder) throws IOException {
        List<Path> deepestFirst;
        try (Stream<Path> tree = Files.walk(folder)) {
            deepestFirst = tree.sorted(Comparator.reverseOrder()).toList();
        }
        for (Path path : deepestFirst) {
            Files.delete(path);
        }
    }
}
