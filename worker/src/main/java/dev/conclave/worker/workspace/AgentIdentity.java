package dev.conclave.worker.workspace;

import dev.conclave.worker.agent.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Says who the agent is, to the programs that will not work without knowing. */
final class AgentIdentity {
    private AgentIdentity() {}

    /**
     * Git gets the name in its system-wide settings, so it holds in every repository and yields to any other. A file in
     * the home would be carried from a run's set-up to its agents.
     */
    static void apply(Map<String, String> environment, String agent, Path state) throws IOException {
        // The JVM gives "?" for an account that the password file lacks.
        String account = System.getProperty("user.name").replace("?", "agent");
        environment.putIfAbsent("USER", account);
        environment.putIfAbsent("LOGNAME", account);
        Path settings = Files.writeString(
                state.resolve("gitconfig"),
                "[user]\n\tname = " + agent + "\n\temail = " + agent + "@conclave.invalid\n"
                        + "[include]\n\tpath = /etc/gitconfig\n");
        environment.putIfAbsent("GIT_CONFIG_SYSTEM", FileNames.text(settings));
    }
}
