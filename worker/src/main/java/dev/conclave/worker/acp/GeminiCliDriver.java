package dev.conclave.worker.acp;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Gemini CLI. It reads GEMINI.md only in a workspace that it trusts. Its system settings outrank a repository's own. */
public final class GeminiCliDriver extends AcpDriver {
    /** The provider would run the two tools, outside the gateway's rules. */
    private static final String SETTINGS = """
            {"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false},
             "security": {"auth": {"selectedType": "gemini-api-key"}},
             "tools": {"sandbox": false, "exclude": ["google_web_search", "web_fetch"]}}""";

    @Override
    public ProgramLaunch launch(Session session) throws IOException {
        Path settings = Files.writeString(session.scratch().resolve("gemini.json"), SETTINGS);
        return launchOf(
                session,
                List.of("gemini", "--acp", "--model=" + session.assignment().model()),
                Map.of(
                        "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
                        FileNames.text(settings),
                        "GEMINI_CLI_TRUST_WORKSPACE",
                        "true"));
    }
}
