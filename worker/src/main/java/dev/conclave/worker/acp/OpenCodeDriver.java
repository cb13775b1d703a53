package dev.conclave.worker.acp;

import dev.conclave.worker.agent.HomeFiles;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** OpenCode, with the gateway for its only provider. Settings in this variable outrank a repository's own. */
public final class OpenCodeDriver extends AcpDriver {
    @Override
    public ProgramLaunch launch(Session session) throws IOException, InterruptedException {
        // It would fetch a package for plugins at every start. A variable would take the agent's own npm offline too.
        HomeFiles.writeUnlessThere(session, ".config/opencode/.npmrc", "offline=true\n");
        ServedModel model = ServedModel.of(session);
        String client = switch (model.endpoint()) {
            case "messages" -> "@ai-sdk/anthropic";
            case "responses" -> "@ai-sdk/openai";
            default -> "@ai-sdk/openai-compatible";
        };
        String settings = """
            {"model": %1$s, "small_model": %1$s, "enabled_providers": ["conclave"], "share": "disabled",
             "permission": "allow", "agent": {"title": {"disable": true}},
             "provider": {"conclave": {"npm": "%3$s", "options": {"baseURL": "%4$s/v1", "apiKey": "placeholder"},
               "models": {%2$s: {"modalities": {"input": ["text", "image"], "output": ["text"]}}}}}}""".formatted(
                        WorkerJson.write("conclave/" + model.name()),
                        WorkerJson.write(model.name()),
                        client,
                        session.gateway());
        return launchOf(
                session,
                List.of("opencode", "acp"),
                Map.of(
                        "OPENCODE_CONFIG_CONTENT", settings,
                        "OPENCODE_DISABLE_MODELS_FETCH", "1",
                        "OPENCODE_DISABLE_AUTOUPDATE", "1",
                        "OPENCODE_DISABLE_LSP_DOWNLOAD", "1",
                        "OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"));
    }

    @Override
    Store store() {
        return new Store(".local/share/opencode", "opencode.db*");
    }
}
