package dev.conclave.worker.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.ProjectFiles;
import dev.conclave.worker.agent.ProjectSettings;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * Turns {@code project_settings} into arguments. Claude Code reads a repository's instructions only together with its
 * settings, so what those would run or set is undone by settings on the command line, which outrank them.
 */
final class ClaudeCodeSettings {
    private static final String FLAG = "--settings";
    private static final Set<String> UNDONE = Set.of("hooks", "env", "enabledPlugins");

    private final Session session;

    ClaudeCodeSettings(Session session) {
        this.session = session;
    }

    /** The arguments, and then the user's own. Only one {@code --settings} counts, so theirs is merged into ours. */
    List<String> before(List<String> usersArguments) throws IOException {
        ProjectSettings level = session.assignment().projectSettings();
        var arguments = new ArrayList<>(
                switch (level) {
                    case NONE -> List.of("--setting-sources", "user", "--strict-mcp-config");
                    case INSTRUCTIONS -> List.of("--strict-mcp-config");
                    case ALL -> List.<String>of();
                });
        var rest = new ArrayList<>(usersArguments);
        JsonFields settings = takeSettings(rest);
        if (level == ProjectSettings.INSTRUCTIONS) {
            settings = withProjectUndone(settings);
        }
        // The variable that says the same is unknown to older releases.
        settings = withDefault(
                settings, "env", "ANTHROPIC_BASE_URL", session.environment().getOrDefault("ANTHROPIC_BASE_URL", ""));
        // Its own sandbox cannot start within ours.
        settings = withDefault(settings, "sandbox", "enabled", false);
        Path file = Files.write(
                session.scratch().resolve("settings.json"),
                WorkerJson.write(settings).getBytes(UTF_8));
        arguments.addAll(List.of(FLAG, FileNames.text(file)));
        arguments.addAll(rest);
        return arguments;
    }

    private JsonFields withProjectUndone(JsonFields given) throws IOException {
        // Skills and subagents can have hooks too.
        JsonFields settings = ProjectFiles.find(session, ".claude").isEmpty() || given.get("disableAllHooks") != null
                ? given
                : given.with("disableAllHooks", true);
        var leftOut = new ArrayList<Path>();
        for (Path file : ProjectFiles.find(session, ".claude/settings.json", ".claude/settings.local.json")) {
            JsonFields project =
                    JsonFields.of(WorkerJson.parse(ProjectFiles.read(file)).orElse(null));
            for (String name : project.object("env").members().keySet()) {
                settings =
                        withDefault(settings, "env", name, session.environment().getOrDefault(name, ""));
            }
            for (String name : project.object("enabledPlugins").members().keySet()) {
                settings = withDefault(settings, "enabledPlugins", name, false);
            }
            if (!Collections.disjoint(project.members().keySet(), UNDONE)) {
                leftOut.add(file);
            }
        }
        leftOut.addAll(ProjectFiles.find(session, ".mcp.json"));
        ProjectFiles.reportLeftOut(session, leftOut);
        return settings;
    }

    /** Removes the flag from the arguments. Its value is JSON, or the name of a file. */
    private JsonFields takeSettings(List<String> arguments) throws IOException {
        for (int i = 0; i < arguments.size(); i++) {
            boolean apart = arguments.get(i).equals(FLAG) && i + 1 < arguments.size();
            if (apart || arguments.get(i).startsWith(FLAG + "=")) {
                String word = arguments.remove(i);
                String value = apart ? arguments.remove(i) : word.substring(FLAG.length() + 1);
                String json = value.stripLeading().startsWith("{")
                        ? value
                        : ProjectFiles.read(FileNames.resolve(session.directory(), value));
                if (WorkerJson.parse(json).orElse(null) instanceof JsonFields settings) {
                    return settings;
                }
                throw new SetupException("--settings in options.args is neither a JSON object nor a file with one.");
            }
        }
        return JsonFields.EMPTY;
    }

    private static JsonFields withDefault(JsonFields settings, String section, String name, Object value) {
        JsonFields members = settings.object(section);
        return members.get(name) == null ? settings.with(section, members.with(name, value)) : settings;
    }
}
