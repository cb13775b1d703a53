package dev.conclave.worker.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.codex.CodexDriver;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;

/** Sets Claude Code and Codex up for a person: pointed at the gateway, and past their login and first-run questions. */
final class InteractiveAgentSetup {
    /** Claude Code remembers an approved key by its end. */
    private static final int KEY_END = 20;

    private InteractiveAgentSetup() {}

    static Session prepare(Session session) throws IOException {
        var variables = new HashMap<>(session.environment());
        // As root it refuses to skip permissions unless it is told this.
        variables.put("IS_SANDBOX", "1");
        variables.putIfAbsent("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        String model = session.assignment().model();
        if (model != null) {
            variables.putIfAbsent("ANTHROPIC_MODEL", model);
        }
        Path home = FileNames.of(requireNonNull(variables.get("HOME")));
        writeUnlessThere(home.resolve(".claude.json"), WorkerJson.write(claudeState(session)));
        writeUnlessThere(home.resolve(".codex/config.toml"), codexSettings(session));
        return session.with(variables);
    }

    private static JsonFields claudeState(Session session) {
        String key = session.environment().getOrDefault("ANTHROPIC_API_KEY", "");
        JsonFields trusted = JsonFields.EMPTY.with("hasTrustDialogAccepted", true);
        return JsonFields.EMPTY
                .with("hasCompletedOnboarding", true)
                .with("bypassPermissionsModeAccepted", true)
                .with(
                        "customApiKeyResponses",
                        JsonFields.EMPTY.with("approved", List.of(key.substring(Math.max(0, key.length() - KEY_END)))))
                .with("projects", JsonFields.EMPTY.with(FileNames.text(session.workspace()), trusted));
    }

    private static String codexSettings(Session session) {
        String model = session.assignment().model();
        return (model == null ? "" : "model = " + WorkerJson.write(model) + "\n")
                + CodexDriver.gatewaySettings(session)
                + "\n[projects." + WorkerJson.write(FileNames.text(session.workspace()))
                + "]\ntrust_level = \"trusted\"\n";
    }

    /** A setup, or a mount, may have brought the user's own. */
    private static void writeUnlessThere(Path file, String content) throws IOException {
        Path folder = Files.createDirectories(requireNonNull(file.getParent()));
        if (Files.notExists(file) && Files.isWritable(folder)) {
            Files.write(file, content.getBytes(UTF_8));
        }
    }
}
