package dev.conclave.worker.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.ConversationFiles;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.HomeFiles;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.TaskAttachment;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.answers.Prompts;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.Dialect;
import dev.conclave.worker.process.ProgramDriver;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs the {@code claude} on the sandbox's PATH, against the gateway and with no questions asked. */
public final class ClaudeCodeDriver implements ProgramDriver {
    /** Claude Code remembers an approved key by its end. */
    private static final int KEY_END = 20;

    private static final String CONVERSATION = "conversation.jsonl";

    private @Nullable ClaudeCodeConversation conversation;

    @Override
    public ProgramLaunch launch(Session session) throws IOException {
        Session configured = session.with(variables(session));
        return new ProgramLaunch(command(configured), configured.environment(), input(session.assignment()));
    }

    @Override
    public Dialect dialect(Session session, int maxTurns) {
        return new ClaudeCodeDialect(session.transcript());
    }

    @Override
    public Dialect dialectOf(Session session, ProgramLaunch launch) {
        conversation = new ClaudeCodeConversation(session, launch.input());
        return conversation;
    }

    /** Claude Code goes on from one file, wherever that is. */
    @Override
    public void saveConversation(Session session, Path folder) throws IOException {
        String id = conversation == null ? null : conversation.sessionId();
        if (id == null) {
            return;
        }
        Map<String, String> variables = session.environment();
        Path home = FileNames.of(variables.getOrDefault("CLAUDE_CONFIG_DIR", variables.get("HOME") + "/.claude"));
        for (Path file : ConversationFiles.in(home.resolve("projects"))) {
            if (String.valueOf(file.getFileName()).equals(id + ".jsonl")) {
                Files.copy(
                        file,
                        Files.createDirectories(folder).resolve(CONVERSATION),
                        StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    @Override
    public Session setUpForPerson(Session session) throws IOException {
        Map<String, String> variables = commonVariables(session);
        String model = session.assignment().model();
        if (model != null) {
            variables.putIfAbsent("ANTHROPIC_MODEL", model);
        }
        String key = variables.getOrDefault("ANTHROPIC_API_KEY", "");
        JsonFields trusted = JsonFields.EMPTY.with("hasTrustDialogAccepted", true);
        JsonFields state = JsonFields.EMPTY
                .with("hasCompletedOnboarding", true)
                .with("bypassPermissionsModeAccepted", true)
                .with(
                        "customApiKeyResponses",
                        JsonFields.EMPTY.with("approved", List.of(key.substring(Math.max(0, key.length() - KEY_END)))))
                .with("projects", JsonFields.EMPTY.with(FileNames.text(session.workspace()), trusted));
        HomeFiles.writeUnlessThere(session, ".claude.json", WorkerJson.write(state));
        return session.with(variables);
    }

    private static List<String> command(Session session) throws IOException {
        WorkerAssignment assignment = session.assignment();
        Path instructions = session.scratch().resolve("instructions.md");
        Files.write(instructions, Prompts.instructions(assignment).getBytes(UTF_8));

        var command = new ArrayList<>(List.of("claude", "-p", "--output-format", "stream-json", "--verbose"));
        command.add("--input-format=stream-json");
        command.add("--dangerously-skip-permissions");
        // A repository's settings can switch the flag above off, and nobody is there to be asked.
        command.addAll(List.of("--allowedTools", "Bash,Edit,Write,NotebookEdit"));
        // The provider would run a search, outside the gateway's rules.
        command.addAll(List.of("--disallowedTools", "WebSearch,WebFetch"));
        command.addAll(List.of("--append-system-prompt-file", FileNames.text(instructions)));
        command.addAll(List.of("--max-turns", Integer.toString(assignment.maxTurns())));
        String model = assignment.model();
        if (model != null) {
            command.add("--model=" + model);
        }
        String effort = assignment.reasoningEffort();
        if (effort != null) {
            command.add("--effort=" + effort);
        }

        Path earlier = assignment.earlierConversation();
        if (earlier != null) {
            // Without the last flag it would keep the earlier run's instructions.
            command.addAll(List.of(
                    "--resume",
                    FileNames.text(earlier.resolve(CONVERSATION)),
                    "--fork-session",
                    "--system-prompt-snapshot",
                    "off"));
        }
        JsonFields schema = assignment.fields().object("output_schema");
        if (ToolSchemas.suits(schema)) {
            command.addAll(List.of("--json-schema", WorkerJson.write(schema)));
        }
        command.addAll(ClaudeCodeMcp.arguments(session));
        command.addAll(new ClaudeCodeSettings(session).before(assignment.arguments()));
        return command;
    }

    private static String input(WorkerAssignment assignment) throws IOException {
        String task =
                assignment.earlierConversation() == null ? Prompts.task(assignment) : Prompts.nextTask(assignment);
        var blocks = new ArrayList<JsonFields>();
        for (TaskAttachment image : assignment.images()) {
            JsonFields source =
                    typed("base64").with("media_type", image.imageType()).with("data", image.base64());
            blocks.add(typed("image").with("source", source));
        }
        blocks.add(typed("text").with("text", task));
        return WorkerJson.write(ClaudeCodeConversation.line(blocks));
    }

    private static Map<String, String> variables(Session session) {
        Map<String, String> variables = commonVariables(session);
        // With this, no settings file can choose the provider, its address, a proxy, a key or the model.
        variables.put("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", "1");
        // Work in the background would give a result before it is done, and then keep the process alive.
        variables.putIfAbsent("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
        // The usual ten take three minutes to report a wrong key.
        variables.putIfAbsent("CLAUDE_CODE_MAX_RETRIES", "5");
        Integer maxTokens = session.assignment().maxTokens();
        if (maxTokens != null) {
            variables.put("CLAUDE_CODE_MAX_OUTPUT_TOKENS", maxTokens.toString());
        }
        return variables;
    }

    private static Map<String, String> commonVariables(Session session) {
        var variables = new HashMap<>(session.environment());
        // As root it refuses to skip permissions unless it is told this.
        variables.put("IS_SANDBOX", "1");
        variables.putIfAbsent("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        return variables;
    }

    private static JsonFields typed(String type) {
        return JsonFields.EMPTY.with("type", type);
    }
}
