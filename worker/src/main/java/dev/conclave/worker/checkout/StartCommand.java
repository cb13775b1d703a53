package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.OpenToolCalls;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.process.ProcessTree;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The run's {@code start}: a command that ends, and leaves servers running until the job is over.
 *
 * <p>When an agent or a check ends, so does every process that has its {@code CONCLAVE_INPUT}. These have another mark
 * in its place. They print into a file, since a pipe would break under them once nobody reads it.
 */
final class StartCommand {
    private static final String MARK = "CONCLAVE_START_LOG";
    private static final Duration USUAL_TIME = Duration.ofSeconds(30);
    private static final int TAIL_BYTES = 3000;

    private final Session session;
    private final List<String> command;
    private @Nullable ProcessTree started;

    StartCommand(Session session, List<String> command) {
        this.session = session;
        this.command = command;
    }

    /** Does nothing the second time. */
    void run(Path log) throws IOException, InterruptedException {
        if (command.isEmpty() || started != null) {
            return;
        }
        var calls = new OpenToolCalls();
        String shown = UserCommand.shown(command);
        AgentToolUse call =
                calls.start(AgentToolUse.shell("The start command", null, shown, FileNames.text(session.directory())));
        session.transcript().add(AgentMessage.of(AgentMessage.Kind.TOOL_CALL, shown, call));
        int code = await(launch(log));
        String output = tailOf(log);
        session.transcript()
                .add(AgentMessage.of(AgentMessage.Kind.TOOL_RESULT, output, calls.end(call, code != 0, code)));
        if (code != 0) {
            throw new SetupException("The start command (--start) exited with status " + code + "."
                    + (output.isEmpty() ? "" : " Its output ended with:\n" + output));
        }
    }

    /** Ends all that it has started. */
    void stop() throws InterruptedException {
        if (started != null) {
            started.end(session.timing().stopGrace());
        }
    }

    private Process launch(Path log) throws IOException {
        var environment = new HashMap<>(UserCommand.environment(session));
        environment.remove("CONCLAVE_INPUT");
        environment.put(MARK, FileNames.text(log));
        Process process = new ProgramLaunch(UserCommand.withErrorsInOutput(command), environment, "")
                .builder(session.directory(), session.scratch())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        started = new ProcessTree(List.of(process.toHandle()), MARK + "=" + FileNames.text(log));
        return process;
    }

    private int await(Process process) throws InterruptedException {
        if (!process.waitFor(USUAL_TIME)) {
            session.transcript()
                    .add(AgentMessage.of(
                            AgentMessage.Kind.TEXT,
                            "Warning: The start command has not ended yet, and nothing else runs until it does."
                                    + " Put a server in the background, with '&'."));
        }
        return process.waitFor();
    }

    private static String tailOf(Path log) throws IOException {
        try (InputStream content = Files.newInputStream(log)) {
            content.skipNBytes(Math.max(0, Files.size(log) - TAIL_BYTES));
            return new String(content.readNBytes(TAIL_BYTES), UTF_8).strip();
        }
    }
}
