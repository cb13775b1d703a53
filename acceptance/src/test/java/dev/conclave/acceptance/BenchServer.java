package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** A new server for one benchmark, with the JVM options, durability and audit that a user gets. */
final class BenchServer implements AutoCloseable {
    /** For the last sandbox to be removed and the next worker to be ready, so that no measurement pays for that. */
    static final Duration QUIET = Duration.ofMillis(200);

    /** A line of an agent's output, less the 7 characters of its number. */
    private static final String LINE = "A line of output. ".repeat(5) + "End";

    final Installation user;
    final Api api;

    private BenchServer(Installation user) throws IOException {
        this.user = user;
        user.with("CONCLAVE_JAVA_OPTIONS", Objects.requireNonNullElse(System.getenv("CONCLAVE_JAVA_OPTIONS"), ""));
        user.conclave("start").succeeded();
        api = user.api();
    }

    /** With no engine, so that the backend {@code auto} is bubblewrap. */
    static BenchServer onBubblewrap(String configuration) throws IOException {
        return new BenchServer(new Installation(configuration));
    }

    /** The configuration names the test image as {@code $IMAGE}. */
    static BenchServer onDocker(String configuration) throws IOException {
        String named = configuration.replace("$IMAGE", '"' + TestTools.image() + '"');
        return new BenchServer(new Installation(named).with("DOCKER_HOST", TestTools.dockerHost()));
    }

    /** The configuration that has the provider serve {@code claude-bench}, at a price. */
    static String models(ScriptedProvider provider) {
        return """
                providers: {anthropic: {api: anthropic, base_url: "%s", api_key: made-up-key}}
                models: {claude-bench: {provider: anthropic, usd_per_mtok: {input: 1, output: 10}}}
                """.formatted(provider.url());
    }

    /** A run of that many agents, all at once, that each run the command. */
    static String runFile(int agents, List<String> command, Map<String, Object> otherKeys) {
        var file = Json.MAPPER
                .createObjectNode()
                .put("task", "Run the command")
                .put("max_concurrent", agents)
                .putPOJO(
                        "agents",
                        List.of(Map.of("name", "agent", "replicas", agents, "driver", "command", "command", command)));
        otherKeys.forEach(file::putPOJO);
        return file.toString();
    }

    static String runFile(String... command) {
        return runFile(1, List.of(command), Map.of());
    }

    /** A shell command that prints that many numbered lines of 100 characters. */
    static String printing(int lines) {
        return "seq -f '%%06.0f %s' %d".formatted(LINE, lines);
    }

    static String script(String name) throws IOException {
        return Files.readString(TestTools.checkout().resolve("acceptance/src/test/resources/bench/" + name));
    }

    /** Submits the run and waits for its result, as any client would. Every agent must succeed. */
    JsonNode result(String runFile) {
        JsonNode run = api.get("/runs/" + api.submit(runFile) + "?wait=160");
        assertThat(run.path("status").asString()).as("%s", run).isEqualTo("succeeded");
        assertThat(Api.texts(run.path("agents"), "/status")).as("%s", run).containsOnly("succeeded");
        return run;
    }

    /** The same, and waits until the run's last event is a row of the audit trail. Returns its id. */
    String audited(String runFile) {
        String id = result(runFile).path("id").asString();
        Waiting.patiently()
                .pollInterval(Duration.ofMillis(25))
                .atMost(Duration.ofMinutes(10))
                .until(() -> !api.events(id, "type=run.finished").isEmpty());
        return id;
    }

    /** Returns once no agent runs, and that many workers wait in the pools. */
    void settle(int warm) throws InterruptedException {
        Waiting.patiently()
                .until(() -> api.liveAttempts().isEmpty() && workers().size() == warm);
        Thread.sleep(QUIET);
    }

    /** The processes of the workers in this server's sandboxes, which are known by what they have mounted. */
    List<ProcessHandle> workers() {
        String home = user.folder().getFileName().toString();
        return ProcessHandle.allProcesses()
                .filter(process -> procFile(process, "cmdline").startsWith("/conclave/runtime/bin/java"))
                .filter(process -> procFile(process, "mountinfo").contains(home))
                .toList();
    }

    /** The server's peak, and what the processes of its Postgres have now, with shared memory counted once. */
    double peakMebibytes() throws IOException {
        ProcessHandle server = user.serverProcess();
        return mebibytes(server, "status", "VmHWM")
                + server.descendants()
                        .filter(child -> child.info().command().orElse("").endsWith("/postgres"))
                        .mapToDouble(postgres -> mebibytes(postgres, "smaps_rollup", "Pss"))
                        .sum();
    }

    /** A field of one of the process's files in {@code /proc}; 0 if it has gone. */
    static double mebibytes(ProcessHandle process, String file, String field) {
        return procFile(process, file)
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                .sum();
    }

    /** What a diagnostic command of the JDK says of the server. */
    String jcmd(String command) throws IOException {
        return Command.tool(
                        user.folder(),
                        System.getProperty("java.home") + "/bin/jcmd",
                        Long.toString(user.serverProcess().pid()),
                        command)
                .succeeded()
                .out();
    }

    @Override
    public void close() throws IOException {
        user.close();
    }

    private static String procFile(ProcessHandle process, String name) {
        try {
            return Files.readString(Path.of("/proc", Long.toString(process.pid()), name));
        } catch (IOException goneOrForeign) {
            return "";
        }
    }
}
