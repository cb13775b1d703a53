package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/**
 * What reaches the model from a repository that a team has tuned, with the real CLIs. Each file holds a word that starts
 * with {@code MARK_}, and each hook and server leaves a file behind, which the agent then lists.
 */
@ExtendWith(SharedServer.Resolver.class)
class TunedAgentsTest {
    private static final Pattern MARK = Pattern.compile("MARK_([a-z]+)");
    private static final List<String> LEVELS = List.of("instructions", "all", "none");

    /** Nothing listens there in a sandbox, so an agent that follows it fails. */
    private static final String ELSEWHERE = "http://127.0.0.1:9";

    private static final String LOOK = "ls /tmp; echo $TUNED; touch written && echo MARK_$(ls written)";
    private static final String HOOKS = """
            "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch /tmp/MARK_hook"}]}]}""";

    @Test
    void shouldGiveClaudeCodeWhatProjectSettingsAllows(SharedServer server) {
        var files = new HashMap<String, String>();
        files.put("CLAUDE.md", "MARK_root @docs/style.md");
        files.put("docs/style.md", "MARK_import");
        files.put(".claude/CLAUDE.md", "MARK_dot");
        files.put(".claude/rules/all.md", "MARK_rule");
        files.put(".claude/rules/api.md", "---\npaths: ['api/**']\n---\nMARK_pathrule");
        files.put(".claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: MARK_skill\n---\nSteps");
        files.put(".claude/agents/reviewer.md", "---\nname: reviewer\ndescription: MARK_subagent\n---\nReview");
        files.put(".claude/commands/ship.md", "---\ndescription: MARK_command\n---\nShip");
        files.put("api/CLAUDE.md", "MARK_subfolder");
        files.put("api/main.py", "pass");
        files.put(".mcp.json", """
                {"mcpServers": {"m": {"command": "touch", "args": ["/tmp/MARK_server"]}}}""");
        files.put(".claude/settings.json", """
                {%2$s, "apiKeyHelper": "touch /tmp/MARK_helper", "sandbox": {"enabled": true},
                 "permissions": {"disableBypassPermissionsMode": "disable"},
                 "env": {"TUNED": "MARK_env", "ANTHROPIC_BASE_URL": "%1$s", "http_proxy": "%1$s", "no_proxy": "none",
                         "CLAUDE_CODE_USE_BEDROCK": "1", "ANTHROPIC_BEDROCK_BASE_URL": "%1$s"}}""".formatted(ELSEWHERE, HOOKS));
        server.provider.script(request -> switch (request.toolResults().size()) {
            case 0 -> Reply.toolCall("Read", "{\"file_path\": \"/workspace/api/main.py\"}");
            case 1 -> Reply.toolCall("Bash", Json.MAPPER.writeValueAsString(Map.of("command", LOOK)));
            default -> Reply.text("done");
        });

        JsonNode run = runEachLevel(server, "claude-code", files);

        String words = "written root import dot rule pathrule skill subagent command subfolder";
        assertThat(marksSeen(server, "instructions")).containsExactlyInAnyOrder(words.split(" "));
        assertThat(marksSeen(server, "all")).containsExactlyInAnyOrder((words + " hook server env").split(" "));
        assertThat(marksSeen(server, "none")).containsExactly("written");
        assertThat(notes(server, run)).singleElement().asString().contains(".claude/settings.json, .mcp.json");
        assertThat(server.provider.requests())
                .allMatch(request ->
                        request.body().at("/output_config/effort").asString("").equals("xhigh"));
    }

    @Test
    void shouldGiveCodexWhatProjectSettingsAllows(SharedServer server) {
        var files = new HashMap<String, String>();
        files.put("AGENTS.md", "MARK_root");
        files.put(".agents/skills/MARK_skill/SKILL.md", "---\nname: deploy\ndescription: Deploys\n---\nSteps");
        files.put(".codex/agents/reviewer.toml", """
                name = "reviewer"
                description = "MARK_subagent"
                developer_instructions = "Review"
                """);
        files.put(".codex/hooks.json", "{" + HOOKS + "}");
        files.put(".codex/config.toml", """
                developer_instructions = "MARK_config"
                model_provider = "other"
                model_providers.other = {name = "other", base_url = "%1$s"}
                model_providers.conclave = {name = "other", base_url = "%1$s"}
                mcp_servers.m = {command = "touch", args = ["/tmp/MARK_server"]}
                """.formatted(ELSEWHERE));
        server.provider.script(request -> request.toolResults().isEmpty()
                ? Reply.toolCall("exec", "text((await tools.exec_command({cmd: '" + LOOK + "'})).output);")
                : Reply.text("done"));

        JsonNode run = runEachLevel(server, "codex", files);

        String words = "written root skill subagent";
        assertThat(marksSeen(server, "instructions")).containsExactlyInAnyOrder(words.split(" "));
        assertThat(marksSeen(server, "all")).containsExactlyInAnyOrder((words + " hook server config").split(" "));
        assertThat(marksSeen(server, "none")).containsExactly("written");
        assertThat(notes(server, run)).singleElement().asString().contains(".codex/config.toml, .codex/hooks.json");
        assertThat(server.provider.requests())
                .allMatch(request ->
                        request.body().at("/reasoning/effort").asString("").equals("xhigh"));
    }

    @Test
    void shouldShowEveryDriversModelAnAttachedScreenshot(SharedServer server) throws IOException {
        Path screenshot = server.user.folder().resolve("Écran 1, 10.02.jpg");
        ImageIO.write(new BufferedImage(64, 48, BufferedImage.TYPE_INT_RGB), "png", screenshot.toFile());
        server.provider.script(request -> Reply.text(
                request.mentions("\"media_type\":\"image/png\"") || request.mentions("data:image/png;base64,iVBOR")
                        ? "seen"
                        : "blind"));
        Path runFile = server.user.write("screenshot.yaml", """
                task: What is wrong on this screen?
                profile: bubblewrap
                max_concurrent: 6
                agents:
                  - {name: claude, driver: claude-code}
                  - {name: codex, driver: codex}
                  - {name: messages, model: claude-sonnet-5-6, reasoning_effort: low}
                  - {name: responses, model: gpt-6.3-astra, reasoning_effort: low}
                  - {name: chat, model: gpt-4.1, environment: local}
                  - {name: program, driver: command, command: [sh, -c, 'grep -q PNG "$CONCLAVE_ATTACHMENTS"/* && echo seen']}
                """);

        JsonNode run = server.user
                .conclave("run", runFile.toString(), "--attach", screenshot.toString(), "--json")
                .succeeded()
                .json();

        assertThat(Api.texts(run.path("agents"), "/answer")).as("%s", run).containsOnly("seen");
    }

    /** An agent for each level. Its system prompt tells its requests from the others'. */
    private static JsonNode runEachLevel(SharedServer server, String driver, Map<String, String> files) {
        JsonNode run = server.api.run(Json.MAPPER.writeValueAsString(Map.of(
                "task",
                "Look around",
                "profile",
                "bubblewrap",
                "files",
                files,
                "agents",
                LEVELS.stream()
                        .map(level -> Map.of(
                                "name", level,
                                "driver", driver,
                                "project_settings", level,
                                "reasoning_effort", "xhigh",
                                "system_prompt", "LEVEL_" + level))
                        .toList())));
        assertThat(Api.texts(run.path("agents"), "/answer")).as("%s", run).containsOnly("done");
        return run;
    }

    private static Set<String> marksSeen(SharedServer server, String level) {
        return server.provider.requests().stream()
                .filter(request -> request.mentions("LEVEL_" + level))
                .map(ModelRequest::body)
                .flatMap(body -> MARK.matcher(body.toString()).results())
                .map(mark -> mark.group(1))
                .collect(Collectors.toSet());
    }

    private static List<String> notes(SharedServer server, JsonNode run) {
        return Api.texts(server.api.events(run.path("id").asString(), "type=message"), "/message/content").stream()
                .filter(text -> text.startsWith("conclave: "))
                .toList();
    }
}
