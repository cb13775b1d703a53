package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.acceptance.Scoreboard.Baseline;
import dev.conclave.acceptance.Scoreboard.Figure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import tools.jackson.databind.JsonNode;

/** Five agents, their checks and their cross-checks on a repository that has been run on before, beside one copy of it. */
class RepeatedRunBenchmark {
    private static final int TURNS = 5;
    private static final int WARM_UPS = 3;
    private static final int FILES_IN_A_FOLDER = 20;
    private static final int FILE_BYTES = 4000;

    /** Each agent makes a patch of its own, with a test, so that none is spared a check or a rival. */
    private static final String WORK = """
            echo "fixed by $CONCLAVE_AGENT" > code; echo 'grep -q fixed code' > tests/$CONCLAVE_AGENT.sh""";

    private static final String CHECK = "test -f deps/made; for test in tests/*.sh; do sh $test; done";

    @Benchmark
    @Tag("repeat")
    void bubblewrap(Scoreboard board) throws Exception {
        try (var server = BenchServer.onBubblewrap("")) {
            measure(server, "bubblewrap", board);
        }
    }

    @Benchmark
    @Tag("repeat")
    void docker(Scoreboard board) throws Exception {
        try (var server = BenchServer.onDocker("profiles: {default: {sandbox: {backend: docker, image: $IMAGE}}}")) {
            measure(server, "docker", board);
        }
    }

    private static void measure(BenchServer server, String backend, Scoreboard board) throws Exception {
        Installation user = server.user;
        for (int files : List.of(5_000, 50_000)) {
            String tree = "tree-" + files;
            makeRepository(user, tree, files);
            String runFile = user.write("run.json", runFile(tree)).toString();
            for (int i = 0; i < WARM_UPS; i++) {
                run(server, runFile);
            }
            var copies = new Timings();
            var runs = new Timings();
            long stored = storedBytes(user);
            for (int i = 0; i < TURNS; i++) {
                copies.time(() -> user.shell("cp -a " + tree + " copy").succeeded());
                user.shell("rm -rf copy; sync").succeeded();
                runs.add(run(server, runFile));
            }
            String what = String.format(Locale.ROOT, "%s, %,d files", backend, files);
            board.atMost(
                    "A repeated run of five agents, " + what,
                    new Figure(runs.median(), "ms"),
                    new Baseline("`cp -a`", copies.median()),
                    12);
            board.under(
                    "The blobs that one adds, " + what,
                    new Figure((storedBytes(user) - stored) / 1e3 / TURNS, "kB"),
                    1000);
        }
    }

    /** Returns the milliseconds from the run's acceptance to its end, once its sandboxes are gone. */
    private static double run(BenchServer server, String runFile) throws InterruptedException {
        JsonNode run = server.user
                .launch("run", runFile, "--json")
                .await(Duration.ofMinutes(10))
                .succeeded()
                .json();
        assertThat(Api.texts(run.at("/result/standings"), "/rival_tests/passed"))
                .as("%s", run.path("result"))
                .hasSize(5)
                .containsOnly("4");
        Waiting.patiently().until(() -> server.api.liveAttempts().isEmpty());
        Thread.sleep(BenchServer.QUIET);
        return Duration.between(timeOf(run, "created_at"), timeOf(run, "finished_at"))
                .toMillis();
    }

    private static Instant timeOf(JsonNode run, String field) {
        return Instant.parse(run.path(field).asString());
    }

    private static String runFile(String tree) {
        return BenchServer.runFile(
                5,
                List.of("sh", "-ec", WORK),
                Map.of(
                        "repository", Map.of("path", tree),
                        "setup", List.of("sh", "-ec", "mkdir deps; touch deps/made"),
                        "setup_cache", List.of("lock"),
                        "synthesis", Map.of("check", List.of("sh", "-ec", CHECK))));
    }

    /** Every file is tracked, which costs a run more than a dependency does. The objects are packed, as in a clone. */
    private static void makeRepository(Installation user, String name, int files) throws IOException {
        Path tree = user.folder().resolve(name);
        var random = new Random(files);
        byte[] content = new byte[FILE_BYTES / 2];
        for (int i = 0; i < files; i++) {
            random.nextBytes(content);
            Path folder = Files.createDirectories(tree.resolve("src/" + i / FILES_IN_A_FOLDER));
            Files.writeString(folder.resolve(i + ".txt"), HexFormat.of().formatHex(content));
        }
        user.shell("""
                cd %s; mkdir tests; echo 'grep -q fixed code' > tests/base.sh; echo broken > code; echo %1$s > lock
                git init -q; git -c core.bigFileThreshold=1 add -A
                git -c user.name=u -c user.email=u@example.test -c gc.auto=0 commit -qm Start
                git repack -adq --window=0""".formatted(name)).succeeded();
    }

    private static long storedBytes(Installation user) throws IOException {
        try (Stream<Path> blobs = Files.walk(user.home().resolve("blobs"))) {
            return blobs.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }
}
