package dev.conclave.worker.builtin.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.process.AgentProcess;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** Runs one command as any agent's program is run, so that no process of it outlives the call. */
final class ShellTool implements Tool {
    private static final int USUAL_SECONDS = 120;
    private static final int MOST_SECONDS = 3600;

    /** A secret can have any name, so only the values of these are recorded. */
    private static final Set<String> HARMLESS = Set.of(
            "PATH",
            "HOME",
            "TMPDIR",
            "PWD",
            "LANG",
            "TZ",
            "CONCLAVE_RUN",
            "CONCLAVE_AGENT",
            "CONCLAVE_BRANCH",
            "CONCLAVE_INPUT",
            "CONCLAVE_OUT",
            "CONCLAVE_GATEWAY");

    private final Session session;

    ShellTool(Session session) {
        this.session = session;
    }

    @Override
    public String summary(JsonFields arguments) {
        return arguments.text("command", "");
    }

    String directory() {
        return FileNames.text(session.directory());
    }

    JsonFields redactedEnvironment() {
        var shown = new TreeMap<String, Object>();
        session.environment().forEach((name, value) -> shown.put(name, HARMLESS.contains(name) ? value : "[redacted]"));
        return new JsonFields(shown);
    }

    @Override
    public ToolResult run(ToolArguments arguments) throws ToolException, IOException, InterruptedException {
        // In a file, since an argument holds only 128 KiB. With one pipe, output and errors stay in order.
        String script = "exec 2>&1; " + arguments.text("command") + "\n";
        int seconds = arguments.number("timeout_seconds", 1, MOST_SECONDS, USUAL_SECONDS);
        Path file = Files.write(session.scratch().resolve("command"), script.getBytes(UTF_8));
        var bash = new ProgramLaunch(List.of("bash", FileNames.text(file)), session.environment(), "");
        ProgramLaunch launch = bash.findProgram(session.directory()).isPresent()
                ? bash
                : new ProgramLaunch(List.of("/bin/sh", FileNames.text(file)), session.environment(), "");

        var output = new ShellOutput(Duration.ofSeconds(seconds));
        Outcome outcome = AgentProcess.run(reportingTo(output), launch, output);
        String text = output.text();
        if (output.hasTimedOut()) {
            return new ToolResult(text + "[stopped at the time-out of " + seconds + " s]", true, null);
        }
        Integer code = outcome.exitCode();
        if (outcome instanceof Outcome.Failed failed) {
            return new ToolResult(text + "[" + failed.message() + "]", true, code);
        }
        boolean clean = code != null && code == 0;
        return new ToolResult(clean && !text.isBlank() ? text : text + "[exit code " + code + "]", !clean, code);
    }

    private Session reportingTo(Transcript transcript) {
        return session.with(transcript);
    }
}
