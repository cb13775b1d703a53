package dev.conclave.worker.acp;

import dev.conclave.worker.agent.HomeFiles;
import dev.conclave.worker.agent.ProjectFiles;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Gemini CLI. It reads GEMINI.md, and starts MCP servers, only in a workspace that it trusts. */
public final class GeminiCliDriver extends AcpDriver {
    /** The provider would run the two tools, outside the gateway's rules. */
    private static final String SETTINGS = """
            {"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false},
             "tools": {"exclude": ["google_web_search", "web_fetch"]}}""";

    @Override
    public ProgramLaunch launch(Session session) throws IOException {
        HomeFiles.writeUnlessThere(session, ".gemini/settings.json", SETTINGS);
        return launchOf(
                session,
                List.of("gemini", "--acp", "--model=" + session.assignment().model()),
                Map.of("GEMINI_CLI_TRUST_WORKSPACE", Boolean.toString(mayTrust(session))));
    }

    /** A trusted workspace can choose another provider. Only a file that root owns would outrank it. */
    private static boolean mayTrust(Session session) throws IOException {
        for (Path file : ProjectFiles.find(session, ".gemini/settings.json")) {
            if (ProjectFiles.read(file).contains("selectedType")) {
                session.note("Gemini CLI gets none of the repository's own files and no MCP server, since"
                        + " .gemini/settings.json chooses a provider. Remove security.auth.selectedType there.");
                return false;
            }
        }
        return true;
    }

    @Override
    Store store() {
        return new Store(".gemini", "{projects.json,tmp/*/.project_root,tmp/*/chats/**}");
    }
}
