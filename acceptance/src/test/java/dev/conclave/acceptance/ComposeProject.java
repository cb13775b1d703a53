package dev.conclave.acceptance;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
        boolean plugin = Command.tool(folder, "docker", "compose", "version").exit() == 0;
        program = plugin ? List.of("docker", "compose") : List.of("docker-compose");
    }

    String name() {
        return name;
    }

    Command launch(String... arguments) {
        String file = TestTools.checkout().resolve("compose.yaml").toString();
        List<String> options = List.of("--file", file, "--project-name", name, "--env-file", "/dev/null");
        return new Command(
                Stream.of(program, options, List.of(arguments))
                        .flatMap(List::stream)
                        .toList(),
                environment,
                folder);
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
