package dev.conclave.sandbox.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The steps of {@code keeper.sh}, which starts a sandbox's main process and notes how that ends. */
final class LauncherScript {
    private static final String SCRIPT = script();
    private static final String ROOT = "root";

    /** The user that E2B adds to every template. */
    private static final String USER = "user";

    private static final String ARCHIVE = Layout.RESERVED + "/runtime.tar.gz";
    private static final String PROCESSOR = System.getProperty("os.arch").replace("amd64", "x86_64");
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration SLACK = Duration.ofSeconds(10);
    private static final Pattern ENDING = Pattern.compile("([0-9]{1,3}) (true|false)\n(.*)", Pattern.DOTALL);

    private final Envd envd;

    LauncherScript(Envd envd) {
        this.envd = envd;
    }

    /** Installs the runtime and starts the command, with those variables beyond its own. */
    void start(Path runtimeArchive, SandboxLaunch launch, Map<String, String> added) throws IOException {
        String user = launch.asRoot() ? ROOT : USER;
        envd.upload(runtimeArchive, ARCHIVE);
        var install = new ArrayList<>(List.of("install", PROCESSOR, ARCHIVE, Layout.RUNTIME, user));
        install.addAll(List.of(Layout.SOCKETS, Layout.STATE, Layout.WORKSPACE, Layout.HOME));
        require(step(ROOT, install, Map.of(), PATIENCE));

        var variables = new HashMap<>(Layout.VARIABLES);
        variables.putAll(added);
        variables.putAll(launch.environment());
        var start = new ArrayList<>(List.of("start", String.valueOf(launch.memoryBytes() >> 10)));
        start.addAll(launch.command());
        require(step(user, start, variables, PATIENCE));
    }

    /** Empty if the main process still runs after that long. */
    Optional<Sandbox.Exit> await(Duration atMost) {
        List<String> await = List.of("await", String.valueOf(atMost.toSeconds()));
        String said = step(ROOT, await, Map.of(), atMost.plus(SLACK)).output();
        if (said.isEmpty()) {
            return Optional.empty();
        }
        Matcher ending = ENDING.matcher(said);
        return Optional.of(
                ending.matches()
                        ? new Sandbox.Exit(
                                Integer.parseInt(ending.group(1)),
                                Boolean.parseBoolean(ending.group(2)),
                                ending.group(3).strip())
                        : new Sandbox.Exit(E2bSandbox.KILLED, false, said.strip()));
    }

    void terminate() {
        step(ROOT, List.of("terminate"), Map.of(), SLACK);
    }

    private Envd.Result step(String user, List<String> arguments, Map<String, String> variables, Duration patience) {
        var command = new ArrayList<>(List.of("/bin/bash", "-p", "-c", SCRIPT, "keeper"));
        command.addAll(arguments);
        return envd.run(user, command, variables, patience);
    }

    private static void require(Envd.Result result) {
        if (result.code() != 0) {
            throw new SandboxException(
                    result.output().isBlank()
                            ? "a command in it ended with " + result.code() + "."
                            : result.output().strip());
        }
    }

    private static String script() {
        try (InputStream in = requireNonNull(LauncherScript.class.getResourceAsStream("keeper.sh"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
