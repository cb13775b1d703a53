package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.acceptance.Scoreboard.Baseline;
import dev.conclave.acceptance.Scoreboard.Figure;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import dev.conclave.standalone.server.BrokerAccess;
import java.io.File;
import java.io.IOException;
import java.net.Proxy;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Tag;
import tools.jackson.databind.JsonNode;

/**
 * Whether anything outlives its run: one server after a tenth of 10,000 runs, and after all of them. To keep this to
 * minutes, one run in ten has a sandbox. The others ask for a backend that is not there, and fail after synthesis.
 */
class EnduranceBenchmark {
    private static final int RUNS = 10_000;
    private static final int CLIENTS = 4;
    private static final int TIMED = 50;

    /** It asks the gateway too, so that what that keeps for a grant is counted. */
    private static final String RUN_FILE = BenchServer.runFile("sh", "-c", "curl -sSf $CONCLAVE_GATEWAY/policy");

    private static final String FAILING =
            BenchServer.runFile(1, List.of("true"), Map.of("sandbox", Map.of("backend", "docker")));

    private static final Pattern OWN_CLASS = Pattern.compile("(?m)^ *\\d+: +(\\d+) +\\d+ +dev\\.conclave\\.");

    /** Dead space that a full collection leaves in place, to save moving what follows it. */
    private static final Pattern FILLER =
            Pattern.compile("(?m)^ *\\d+: +\\d+ +(\\d+) +\\S*jdk\\.internal\\.vm\\.Filler");

    private static final Pattern TOTAL = Pattern.compile("(?m)^Total +\\d+ +(\\d+)");

    private record Census(
            double millis,
            double cpuMillis,
            double heapMebibytes,
            long ownObjects,
            int threads,
            int files,
            long series) {}

    @Benchmark
    @Tag("endurance")
    void endurance(Scoreboard board) throws Exception {
        try (var server = BenchServer.onBubblewrap("")) {
            Census early = after(server, RUNS / 10);
            Census late = after(server, RUNS - RUNS / 10);

            String all = "After " + new Figure(RUNS, "runs") + ": ";
            String tenth = "After " + new Figure(RUNS / 10.0, "");
            board.atMost(all + "one run", new Figure(late.millis(), "ms"), new Baseline(tenth, early.millis()), 1.2);
            board.atMost(
                    all + "the server's processor time for one",
                    new Figure(late.cpuMillis(), "ms"),
                    new Baseline(tenth, early.cpuMillis()),
                    1.2);
            board.atMost(
                    all + "live heap",
                    new Figure(late.heapMebibytes(), "MiB"),
                    new Baseline(tenth, early.heapMebibytes()),
                    1.1);
            board.atMost(
                    all + "live objects of Conclave's classes",
                    new Figure(late.ownObjects(), ""),
                    new Baseline(tenth, early.ownObjects()),
                    1.1);
            board.atMost(all + "threads", new Figure(late.threads(), ""), new Baseline(tenth, early.threads()), 1.1);
            board.atMost(all + "open files", new Figure(late.files(), ""), new Baseline(tenth, early.files()), 1.1);
            board.atMost(all + "metric series", new Figure(late.series(), ""), new Baseline(tenth, early.series()), 1);
            board.none(all + "grants and tasks", keysOf(server, Topics.GRANTS) + keysOf(server, Topics.AGENT_TASKS));
        }
    }

    /** Makes that many runs, the last few of them one at a time, and then looks at the idle server. */
    private static Census after(BenchServer server, int runs) throws Exception {
        Callable<String> run = () -> server.result(RUN_FILE).path("id").asString();
        Callable<String> failing = () -> {
            JsonNode failed = server.api.get("/runs/" + server.api.submit(FAILING) + "?wait=160");
            assertThat(failed.at("/agents/0/failure/kind").asString()).isEqualTo("sandbox");
            return failed.path("id").asString();
        };
        List<Callable<String>> mix = IntStream.range(0, runs - TIMED)
                .mapToObj(i -> i % 10 == 0 ? run : failing)
                .toList();
        try (ExecutorService clients = Executors.newFixedThreadPool(CLIENTS)) {
            for (Future<String> done : clients.invokeAll(mix)) {
                done.get();
            }
        }
        ProcessHandle process = server.user.serverProcess();
        Duration cpuBefore = process.info().totalCpuDuration().orElseThrow();
        var timings = new Timings();
        for (int i = 0; i < TIMED; i++) {
            timings.time(run::call);
        }
        Duration cpu = process.info().totalCpuDuration().orElseThrow().minus(cpuBefore);
        server.settle(2);
        String histogram = server.jcmd("GC.class_histogram");
        return new Census(
                timings.median(),
                (double) cpu.toMillis() / TIMED,
                (sum(TOTAL, histogram) - sum(FILLER, histogram)) / 1048576.0,
                sum(OWN_CLASS, histogram),
                new File("/proc/" + process.pid() + "/task").list().length,
                new File("/proc/" + process.pid() + "/fd").list().length,
                series(server.api));
    }

    private static long sum(Pattern number, String text) {
        return number.matcher(text)
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .reduce(Long::sum)
                .orElseThrow();
    }

    private static long series(Api api) throws IOException {
        var connection = api.base().resolve("/metrics").toURL().openConnection(Proxy.NO_PROXY);
        connection.setRequestProperty("Authorization", "Bearer " + api.token());
        try (var body = connection.getInputStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .count();
        }
    }

    private static <T extends SpecificRecord> int keysOf(BenchServer server, Topic<T> topic) throws IOException {
        KafkaSettings kafka = new BrokerAccess(server.user.home().resolve("conclave.yaml"), Map.of())
                .embedded(Home.open(server.user.home()));
        try (CompactedView<T> view = CompactedView.open(kafka, topic)) {
            return view.all().size();
        }
    }
}
