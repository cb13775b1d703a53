package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.acceptance.Scoreboard.Baseline;
import dev.conclave.acceptance.Scoreboard.Figure;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** From submitting one {@code echo} agent to its result, in turns with the bare sandbox that it is compared with. */
class StartBenchmark {
    private static final int WARM_UPS = 60;
    private static final int TURNS = 11;
    private static final String ECHO = BenchServer.runFile("echo", "hello");
    private static final String ECHO_ON_DOCKER =
            BenchServer.runFile(1, List.of("echo", "hello"), Map.of("profile", "docker"));
    private static final String DOCKER = """
            profiles:
              default: {sandbox: {backend: bubblewrap}}
              docker: {sandbox: {backend: docker, image: $IMAGE, memory_mb: 512, cpus: 1}}
            """;
    private static final String NO_POOL = "sandbox: {warm: 0}\n";

    private record Result(Figure conclave, double baseline) {}

    @Benchmark
    @Tag("warm")
    void warm(Scoreboard board) throws Exception {
        try (var server = BenchServer.onDocker(DOCKER)) {
            Result result = measure(server, ECHO_ON_DOCKER, 4, dockerRun());
            board.atMost(
                    "Submit to result, docker, warm pool",
                    result.conclave(),
                    new Baseline("`docker run --rm`", result.baseline()),
                    0.25);
        }
    }

    @Benchmark
    @Tag("cold")
    void cold(Scoreboard board) throws Exception {
        try (var server = BenchServer.onDocker(DOCKER + NO_POOL)) {
            Result result = measure(server, ECHO_ON_DOCKER, 0, dockerRun());
            board.atMost(
                    "Submit to result, docker, no pool",
                    result.conclave(),
                    new Baseline("`docker run --rm`", result.baseline()),
                    2);
        }
    }

    @Benchmark
    @Tag("bubblewrap")
    void bubblewrap(Scoreboard board, @TempDir Path home) throws Exception {
        for (int warm : List.of(2, 0)) {
            try (var server = BenchServer.onBubblewrap(warm == 0 ? NO_POOL : "")) {
                Result result = measure(server, ECHO, warm, srt(home));
                board.atMost(
                        "Submit to result, bubblewrap, " + (warm == 0 ? "no pool" : "warm pool"),
                        result.conclave(),
                        new Baseline("`srt true`", result.baseline()),
                        0.5);
            }
        }
    }

    /** The server first makes some runs on bubblewrap, where they are quickest. {@code warm} counts all its pools. */
    private static Result measure(BenchServer server, String runFile, int warm, ProcessBuilder bare) throws Exception {
        for (int i = 0; i < WARM_UPS; i++) {
            server.result(ECHO);
        }
        server.result(runFile);
        run(bare);
        var conclave = new Timings();
        var baseline = new Timings();
        var runs = new ArrayList<JsonNode>();
        for (int i = 0; i < TURNS; i++) {
            server.settle(warm);
            baseline.time(() -> run(bare));
            Thread.sleep(BenchServer.QUIET);
            conclave.time(() -> runs.add(server.result(runFile)));
        }
        assertThat(Api.texts(runs, "/result/final_answer")).containsOnly("hello");
        printSteps(server, runs);
        return new Result(new Figure(conclave.median(), "ms"), baseline.median());
    }

    /** The median time of each event, from the run's acceptance. */
    private static void printSteps(BenchServer server, List<JsonNode> runs) {
        var steps = new LinkedHashMap<String, Timings>();
        for (JsonNode run : runs) {
            Instant start = Instant.parse(run.path("created_at").asString());
            for (JsonNode event : server.api.events(run.path("id").asString(), "")) {
                steps.computeIfAbsent(event.path("type").asString(), _ -> new Timings())
                        .add((double) Duration.between(
                                        start, Instant.parse(event.path("time").asString()))
                                .toMillis());
            }
        }
        steps.forEach((type, times) -> System.out.printf("%s after %.0f ms%n", type, times.median()));
    }

    /** With the confinement and the limits that the profile gets. */
    private static ProcessBuilder dockerRun() {
        String line = "docker run --rm --network none --cap-drop ALL --security-opt no-new-privileges --init"
                + " --memory 512m --memory-swap 512m --cpus 1 --pids-limit 4096 " + TestTools.image() + " echo hello";
        return new ProcessBuilder(line.split(" ", -1));
    }

    private static ProcessBuilder srt(Path home) {
        String tools = Objects.requireNonNull(
                System.getenv("CONCLAVE_BENCH_TOOLS"), "CONCLAVE_BENCH_TOOLS is not set. Run this with 'make bench'.");
        var srt = new ProcessBuilder(tools + "/node_modules/.bin/srt", "true").directory(home.toFile());
        srt.environment().clear();
        srt.environment().putAll(Map.of("PATH", System.getenv("PATH"), "HOME", home.toString()));
        return srt;
    }

    private static void run(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.redirectErrorStream(true).start();
        process.getOutputStream().close();
        List<String> output = process.inputReader().readAllLines();
        assertThat(process.waitFor())
                .as("%s said %s", command.command(), output)
                .isZero();
    }
}
