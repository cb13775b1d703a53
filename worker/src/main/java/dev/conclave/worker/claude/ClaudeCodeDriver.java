package dev.conclave.worker.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.answers.Prompts;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.AgentProcess;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs the {@code claude} on the sandbox's PATH, against the gateway and with no questions asked. */
public final class ClaudeCodeDriver implements Driver {
    @Override
    public Outcome run(Session session) throws IOException, InterruptedException {
        WorkerAssignment assignment = session.assignment();
        assignment.requireOptionsAmong(Set.of("args"));
        var launch = new ProgramLaunch(command(session), environment(session), Prompts.task(assignment));
        if (launch.findProgram(session.directory()).isEmpty()) {
            throw new SetupException(
                    "Claude Code is not in the sandbox: there is no 'claude' on its PATH. Install it"
                            + " with 'npm install -g @anthropic-ai/claude-code', or use the image from 'conclave image build'.");
        }
        return AgentProcess.run(session, launch, new ClaudeCodeDialect(session.transcript()));
    }

    private static List<String> command(Session session) throws IOException {
        WorkerAssignment assignment = session.assignment();
        Path instructions = session.scratch().resolve("instructions.md");
        Files.write(instructions, (Prompts.instructions(assignment) + projectNotes(session)).getBytes(UTF_8));

        var command = new ArrayList<>(List.of("claude", "-p", "--output-format", "stream-json", "--verbose"));
        command.add("--dangerously-skip-permissions");
        // A repository's own settings could run hooks and servers unasked, and send model calls elsewhere.
        command.addAll(List.of("--setting-sources", "user", "--strict-mcp-config"));
        // The provider would run a search, outside the gateway's rules.
        command.addAll(List.of("--disallowedTools", "WebSearch,WebFetch"));
        command.addAll(List.of("--append-system-prompt-file", FileNames.text(instructions)));
        command.addAll(List.of("--max-turns", Integer.toString(assignment.maxTurns())));
        String model = assignment.model();
        if (model != null) {
            command.add("--model=" + model);
        }
        JsonFields schema = assignment.fields().object("output_schema");
        if (ToolSchemas.suits(schema)) {
            command.addAll(List.of("--json-schema", WorkerJson.write(schema)));
        }
        command.addAll(assignment.arguments());
        return command;
    }

    private static Map<String, String> environment(Session session) {
        var environment = new HashMap<>(session.environment());
        // As root it refuses to skip permissions unless it is told this.
        environment.put("IS_SANDBOX", "1");
        environment.putIfAbsent("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        // Work in the background would give a result before it is done, and then keep the process alive.
        environment.putIfAbsent("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
        // The usual ten take three minutes to report a wrong key.
        environment.putIfAbsent("CLAUDE_CODE_MAX_RETRIES", "5");
        Integer maxTokens = session.assignment().maxTokens();
        if (maxTokens != null) {
            environment.put("CLAUDE_CODE_MAX_OUTPUT_TOKENS", maxTokens.toString());
        }
        return environment;
    }

    /** Leaving out the repository's settings also drops its CLAUDE.md, which is only text, so that is passed on here. */
    private static String projectNotes(Session session) throws IOException {
        var notes = new StringBuilder();
        for (Path folder : new LinkedHashSet<>(List.of(session.workspace(), session.directory()))) {
            Path file = folder.resolve("CLAUDE.md");
            if (Files.isRegularFile(file)) {
                notes.append("\n\nThe project's notes, from ")
                        .append(FileNames.text(file))
                        .append(":\n\n")
                        .append(new String(Files.readAllBytes(file), UTF_8));
            }
        }
        return notes.toString();
    }
}
