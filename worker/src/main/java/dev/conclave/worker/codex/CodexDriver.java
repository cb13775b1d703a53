package dev.conclave.worker.codex;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.ConversationFiles;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.HomeFiles;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.ProjectFiles;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.TaskAttachment;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.answers.Prompts;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.Dialect;
import dev.conclave.worker.process.ProgramDriver;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs the {@code codex} on the sandbox's PATH, against the gateway and with no questions asked. */
public final class CodexDriver implements ProgramDriver {
    private @Nullable CodexConversation conversation;
    private boolean knowsHooks = true;

    /** A release from before the hooks refuses their flag before it does anything else. */
    @Override
    public Outcome run(Session session) throws IOException, InterruptedException {
        Outcome outcome = ProgramDriver.super.run(session);
        if (outcome instanceof Outcome.Failed failed
                && failed.message().contains("unexpected argument '" + CodexConversation.HOOK_FLAG)) {
            session.note("This Codex is too old to take messages while it works, and is started again without them.");
            knowsHooks = false;
            return ProgramDriver.super.run(session);
        }
        return outcome;
    }

    @Override
    public ProgramLaunch launch(Session session) throws IOException {
        WorkerAssignment assignment = session.assignment();
        Path home = Files.createDirectories(homeOf(session));
        String thread = ConversationFiles.restore(session, home.resolve("sessions"));
        String settings = setting("model_reasoning_effort", assignment.reasoningEffort())
                + instructionSettings(session, home)
                + gatewaySettings(session);
        Files.write(home.resolve("config.toml"), settings.getBytes(UTF_8));
        return new ProgramLaunch(
                command(session, thread),
                session.with(Map.of("CODEX_HOME", FileNames.text(home))).environment(),
                thread == null ? Prompts.task(assignment) : nextTask(assignment));
    }

    @Override
    public Dialect dialectOf(Session session, ProgramLaunch launch) throws IOException {
        conversation = new CodexConversation(session, homeOf(session));
        session.inbox().onArrival(conversation::offerMessages);
        return conversation;
    }

    @Override
    public void saveConversation(Session session, Path folder) throws IOException {
        ConversationFiles.save(
                conversation == null ? null : conversation.threadId(),
                homeOf(session).resolve("sessions"),
                "**",
                folder);
    }

    @Override
    public Dialect dialect(Session session, int maxTurns) {
        return new CodexDialect(session.transcript(), FileNames.text(session.directory()), maxTurns);
    }

    @Override
    public Session setUpForPerson(Session session) throws IOException {
        HomeFiles.writeUnlessThere(
                session,
                ".codex/config.toml",
                setting("model", session.assignment().model()) + trust(session.workspace()) + gatewaySettings(session));
        return session;
    }

    private static Path homeOf(Session session) {
        return session.scratch().resolve("codex");
    }

    /** A thread that goes on keeps its first instructions, whatever the settings say now. */
    private static String nextTask(WorkerAssignment assignment) throws IOException {
        return "How to work from now on:\n\n" + Prompts.instructions(assignment) + "\n\n"
                + Prompts.nextTask(assignment);
    }

    /** The schema is not passed as a flag: OpenAI refuses most schemas in that place, and Codex does not check it. */
    private List<String> command(Session session, @Nullable String thread) throws IOException {
        WorkerAssignment assignment = session.assignment();
        var command = new ArrayList<>(List.of("codex", "exec", "--json", "--skip-git-repo-check"));
        command.add("--dangerously-bypass-approvals-and-sandbox");
        if (knowsHooks) {
            command.add(CodexConversation.HOOK_FLAG);
        }
        String model = assignment.model();
        if (model != null) {
            command.add("--model=" + model);
        }
        command.addAll(assignment.arguments());
        if (thread != null) {
            command.addAll(List.of("resume", thread));
        }
        for (TaskAttachment image : assignment.images()) {
            // Codex would split the file's own name at a comma.
            String extension = requireNonNull(image.imageType()).replace("image/", ".");
            Path link = session.scratch().resolve("image-" + assignment.images().indexOf(image) + extension);
            command.add("--image="
                    + FileNames.text(Files.isSymbolicLink(link) ? link : Files.createSymbolicLink(link, image.file())));
        }
        command.add("-");
        return command;
    }

    /**
     * Codex reads AGENTS.md and skills from any project, and the rest of {@code .codex} only from one that it trusts.
     * It never takes a provider from one.
     */
    private static String instructionSettings(Session session, Path home) throws IOException {
        String instructions = Prompts.instructions(session.assignment());
        String ours = setting("developer_instructions", instructions);
        return switch (session.assignment().projectSettings()) {
            case NONE -> ours + "project_doc_max_bytes = 0\nskills.include_instructions = false\n";
            case INSTRUCTIONS -> {
                var leftOut = new ArrayList<>(ProjectFiles.find(session, ".codex/config.toml", ".codex/hooks.json"));
                leftOut.addAll(CodexSubagents.copy(session, home));
                ProjectFiles.reportLeftOut(session, leftOut);
                yield ours;
            }
            case ALL -> {
                // The project's own developer_instructions would replace ours.
                Files.write(home.resolve("AGENTS.md"), instructions.getBytes(UTF_8));
                boolean atRoot = session.directory().equals(session.workspace());
                yield trust(session.workspace()) + (atRoot ? "" : trust(session.directory()));
            }
        };
    }

    /**
     * Its built-in provider would first spend seven seconds trying a WebSocket. Without a grace of 0, it would begin
     * after one second, without the tools of any MCP server that is still starting.
     */
    private static String gatewaySettings(Session session) {
        return """
            model_provider = "conclave"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            otel.metrics_exporter = "none"
            features.plugins = false
            features.apps = false
            mcp_optional_startup_grace_ms = 0

            [model_providers.conclave]
            name = "conclave"
            base_url = "%s/v1"
            env_key = "OPENAI_API_KEY"
            wire_api = "responses"
            request_max_retries = 2
            stream_max_retries = 3
            """.formatted(session.gateway()) + CodexMcp.settings(session, CodexDriver::tomlString);
    }

    private static String trust(Path folder) {
        return setting("projects." + tomlString(FileNames.text(folder)) + ".trust_level", "trusted");
    }

    private static String setting(String key, @Nullable String value) {
        return value == null ? "" : key + " = " + tomlString(value) + "\n";
    }

    /** A JSON string is a TOML string, but for the one control character that JSON leaves bare. */
    private static String tomlString(String text) {
        return WorkerJson.write(text).replace("\177", "\\u007F");
    }
}
