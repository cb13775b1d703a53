package dev.conclave.worker.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.answers.Prompts;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.AgentProcess;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;

/** Runs the {@code codex} on the sandbox's PATH, against the gateway and with no questions asked. */
public final class CodexDriver implements Driver {
    @Override
    public Outcome run(Session session) throws IOException, InterruptedException {
        WorkerAssignment assignment = session.assignment();
        assignment.requireOptionsAmong(Set.of("args"));
        Path home = Files.createDirectories(session.scratch().resolve("codex"));
        Files.write(home.resolve("config.toml"), settings(session).getBytes(UTF_8));
        var environment = new HashMap<>(session.environment());
        environment.put("CODEX_HOME", FileNames.text(home));

        var launch = new ProgramLaunch(command(assignment), environment, Prompts.task(assignment));
        if (launch.findProgram(session.directory()).isEmpty()) {
            throw new SetupException("Codex is not in the sandbox: there is no 'codex' on its PATH. Install it with"
                    + " 'npm install -g @openai/codex', or use the image from 'conclave image build'.");
        }
        var dialect =
                new CodexDialect(session.transcript(), FileNames.text(session.directory()), assignment.maxTurns());
        return AgentProcess.run(session, launch, dialect);
    }

    /** The schema is not passed as a flag: OpenAI refuses most schemas in that place, and Codex does not check it. */
    private static List<String> command(WorkerAssignment assignment) {
        var command = new ArrayList<>(List.of("codex", "exec", "--json", "--skip-git-repo-check"));
        command.add("--dangerously-bypass-approvals-and-sandbox");
        String model = assignment.model();
        if (model != null) {
            command.add("--model=" + model);
        }
        command.addAll(assignment.arguments());
        command.add("-");
        return command;
    }

    private static String settings(Session session) {
        return "developer_instructions = " + tomlString(Prompts.instructions(session.assignment())) + "\n"
                + gatewaySettings(session);
    }

    /** Its built-in provider would first spend seven seconds trying a WebSocket. */
    public static String gatewaySettings(Session session) {
        return """
            model_provider = "conclave"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            otel.metrics_exporter = "none"
            features.plugins = false
            features.apps = false

            [model_providers.conclave]
            name = "conclave"
            base_url = "%s/v1"
            env_key = "OPENAI_API_KEY"
            wire_api = "responses"
            request_max_retries = 2
            stream_max_retries = 3
            """.formatted(session.gateway());
    }

    /** A JSON string is a TOML string, but for the one control character that JSON leaves bare. */
    private static String tomlString(String text) {
        return WorkerJson.write(text).replace("\177", "\\u007F");
    }
}
