package dev.conclave.acceptance;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The checkout's {@code compose.yaml} under a name of its own, with none of the user's variables or overrides. */
final class ComposeProject implements AutoCloseable {
    private final String name = "conclave-test-" + Tokens.random().substring(0, 8);
    private final Map<String, String> environment = new HashMap<>(TestImages.byVariable());
    private final Path folder;
    private final List<String> program;

    /** @param folder holds the configuration folder, {@code config} */
    ComposeProject(Path folder, Map<String, String> variables) {
        this.folder = folder;
        environment.putAll(variables);
        environment.put("PATH", System.getenv("PATH"));
        environment.put("HOME", System.getProperty("user.home"));
        environment.put("DOCKER_HOST", TestTools.dockerHost());
        environment.put("DOCKER_SOCKET", TestTools.dockerHost().replaceFirst("^unix://", ""));
        environment.put("CONCLAVE_PORT", "0");
        environment.put("CONCLAVE_CONFIG_FOLDER", folder.resolve("config").toString());
        environment.put("CONCLAVE_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
        environment.put(
                "COMPOSE_FILE", TestTools.checkout().resolve("compose.yaml").toString());
        environment.put("COMPOSE_PROJECT_NAME", name);
        environment.put("COMPOSE_ENV_FILES", "/dev/null");
        boolean plugin = Command.tool(folder, "docker", "compose", "version").exit() == 0;
        program = plugin ? List.of("docker", "compose") : List.of("docker-compose");
    }

    String name() {
        return name;
    }

    Command launch(String... arguments) {
        return new Command(Stream.concat(program.stream(), Stream.of(arguments)).toList(), environment, folder);
    }

    /** Runs {@code docker compose} commands as the user would type them, until one fails. */
    Command.Outcome shell(String commands) {
        String script = commands.replace("docker compose", String.join(" ", program));
        return new Command(List.of("sh", "-ec", script), environment, folder).await(Duration.ofMinutes(5));
    }

    /** The output of a compose command that must succeed. */
    String compose(String... arguments) {
        return launch(arguments).await().succeeded().out();
    }

    /** The same for the engine's own client. */
    String docker(String... arguments) {
        return Command.tool(
                        folder,
                        Stream.concat(Stream.of("docker"), Stream.of(arguments)).toArray(String[]::new))
                .succeeded()
                .out();
    }

    String container(String service) {
        return name + "-" + service + "-1";
    }

    /** The way to the port that the API has published. */
    EngineRelay publishedApi() {
        return new EngineRelay(compose("port", "run-api", "7070").strip());
    }

    String adminToken() {
        return compose("exec", "-T", "run-api", "cat", "/var/lib/conclave/admin.token")
                .strip();
    }

    JsonNode inspect(String container) {
        return Json.MAPPER.readTree(docker("inspect", container)).get(0);
    }

    @Override
    public void close() throws IOException {
        try {
            Files.writeString(
                    Files.createDirectories(Path.of("target/server-logs")).resolve(name + ".log"),
                    compose("logs", "--no-color", "--timestamps"));
        } finally {
            compose("kill");
            docker(
                            "ps",
                            "--all",
                            "--quiet",
                            "--filter",
                            "volume=" + name + "_sockets",
                            "--filter",
                            "label=dev.conclave.node")
                    .lines()
                    .forEach(sandbox -> docker("rm", "--force", sandbox));
            compose("down", "--volumes", "--timeout", "0");
        }
    }
}
