package dev.conclave.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Inbox;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Lays out the files, folders and variables that {@code docs/reference/agents.md} promises. */
public final class Workspace {
    /** SDKs will not start without a key. The gateway puts the real one in its place. */
    private static final String PLACEHOLDER_KEY = "conclave-placeholder";

    private Workspace() {}

    public static Session prepare(
            WorkerEnvironment sandbox,
            WorkerAssignment assignment,
            int port,
            Transcript transcript,
            Inbox inbox,
            Timing timing)
            throws IOException {
        Path directory = within(sandbox.workspace(), assignment.workingDirectory(), "working_directory");
        if (!assignment.hasCheckout()) {
            writeFiles(sandbox.workspace(), assignment);
            Files.createDirectories(directory);
        }
        Path scratch = Files.createDirectories(sandbox.state().resolve("driver"));
        Path input = Files.write(
                sandbox.state().resolve("input.json"),
                WorkerJson.write(inputOf(assignment)).getBytes(UTF_8));
        String gateway = "http://127.0.0.1:" + port;

        var environment = new HashMap<>(sandbox.inherited());
        environment.putIfAbsent("LANG", "C.UTF-8");
        environment.put("ANTHROPIC_BASE_URL", gateway);
        environment.put("ANTHROPIC_API_KEY", PLACEHOLDER_KEY);
        environment.put("OPENAI_BASE_URL", gateway + "/v1");
        environment.put("OPENAI_API_KEY", PLACEHOLDER_KEY);
        environment.put("GOOGLE_GEMINI_BASE_URL", gateway);
        environment.put("GEMINI_API_KEY", PLACEHOLDER_KEY);
        environment.putAll(assignment.env());
        ProxySetup.apply(environment, port, sandbox.state());
        AgentIdentity.apply(environment, assignment.agent(), sandbox.state());
        environment.put("PWD", FileNames.text(directory));
        environment.put("CONCLAVE_RUN", assignment.run());
        environment.put("CONCLAVE_AGENT", assignment.agent());
        String branch = assignment.fields().object("checkout").text("branch");
        if (branch != null) {
            environment.put("CONCLAVE_BRANCH", branch);
        }
        environment.put("CONCLAVE_INPUT", FileNames.text(input));
        environment.put("CONCLAVE_OUT", FileNames.text(Files.createDirectories(sandbox.out())));
        environment.put("CONCLAVE_GATEWAY", gateway);
        return new Session(
                assignment, sandbox.workspace(), directory, scratch, environment, gateway, transcript, inbox, timing);
    }

    public static void writeFiles(Path workspace, WorkerAssignment assignment) throws IOException {
        for (Map.Entry<String, String> file : assignment.files().entrySet()) {
            write(within(workspace, file.getKey(), "files"), file.getValue());
        }
    }

    private static JsonFields inputOf(WorkerAssignment assignment) {
        return JsonFields.EMPTY
                .with("task", assignment.task())
                .with("context", Objects.requireNonNullElse(assignment.context(), WorkerJson.NULL))
                .with("earlier", assignment.earlierSummary())
                .with("previous_results", assignment.previousResults());
    }

    /** A run file cannot give a mode, so a file that starts like a script is made one. */
    private static void write(Path file, String content) throws IOException {
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.write(file, content.getBytes(UTF_8));
        if (content.startsWith("#!")) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
    }

    private static Path within(Path workspace, String name, String field) {
        Path path = FileNames.resolve(workspace, name).normalize();
        if (name.startsWith("/") || !path.startsWith(workspace.normalize())) {
            throw new SetupException(field + ": '" + name + "' is outside the workspace. Give a relative path in it.");
        }
        return path;
    }
}
