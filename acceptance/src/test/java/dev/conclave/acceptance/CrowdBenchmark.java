package dev.conclave.acceptance;

import dev.conclave.acceptance.Scoreboard.Baseline;
import dev.conclave.acceptance.Scoreboard.Figure;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;

/** The real services, broker and Postgres under a crowd of simulated sandboxes, with a manager for each thousand. */
class CrowdBenchmark {
    private static final int FEW = 1000;
    private static final int MANY = 10 * FEW;
    private static final int SLOTS = FEW + 10;
    private static final int IN_A_RUN = 10;
    private static final Duration WATCHED = Duration.ofSeconds(20);
    private static final String CONFIGURATION = """
            sandbox: {warm: 0}
            profiles:
              default: {sandbox: {backend: process}}
              queue: {sandbox: {backend: process}, limits: {max_concurrent: 1}}
            """;

    /** For each agent: the milliseconds of processor time of its start and of a minute of its life, and its live heap. */
    private record Cost(double startMs, double minuteMs, double managersMs, double kilobytes) {}

    private BenchServer server;
    private SimulatedFleet fleet;

    @Benchmark
    @Tag("scale")
    void scale(Scoreboard board) throws Exception {
        try (var provider = ScriptedProvider.start(_ -> Reply.text("Hello"));
                var started = BenchServer.onBubblewrap(CONFIGURATION + BenchServer.models(provider));
                var simulated = new SimulatedFleet(started)) {
            server = started;
            fleet = simulated;
            measure(board);
        }
    }

    private void measure(Scoreboard board) throws Exception {
        fleet.growTo(1, SLOTS);
        // Were the small crowd the first, the JVM's warming up would flatter the ratios.
        hold(FEW);
        release();
        submit(FEW, BenchServer.runFile("answer"));
        release();
        double idle = oneMoreRun();
        Cost few = costOf(FEW);
        release();
        fleet.growTo(MANY / FEW, SLOTS);
        Cost many = costOf(MANY);
        String among = "1,000 agents";
        board.atMost(
                "Processor time to start one of 10,000 agents",
                new Figure(many.startMs(), "ms"),
                new Baseline(among, few.startMs()),
                1.5);
        board.atMost(
                "And for a minute of its life",
                new Figure(many.minuteMs(), "ms"),
                new Baseline(among, few.minuteMs()),
                1.5);
        board.atMost(
                "Both in the managers, with the simulation",
                new Figure(many.managersMs(), "ms"),
                new Baseline(among, few.managersMs()),
                1.5);
        board.atMost(
                "The server's live heap for each",
                new Figure(many.kilobytes(), "kB"),
                new Baseline(among, few.kilobytes()),
                1.5);

        submit(MANY + 1, BenchServer.runFile(1, List.of("wait"), Map.of("profile", "queue", "timeout_seconds", 7200)));
        board.atMost(
                "One more run, beside those and 10,000 queued runs",
                new Figure(oneMoreRun(), "ms"),
                new Baseline("An idle server", idle),
                3);

        release();
        patiently()
                .until(() -> count("audit.events where type = 'run.finished'")
                        == count("runs.runs where finished_at is not null"));
        board.none(
                "Lines, calls and agents that were lost",
                fleet.crowd.faults.sum()
                        + Math.abs(fleet.crowd.calls.sum() - count("audit.events where type = 'model.completed'"))
                        + Math.abs(fleet.crowd.lines.sum() - count("audit.events where type = 'message'"))
                        + count(
                                "audit.events where type = 'agent.finished' and strpos(json, '\"status\":\"succeeded\"') = 0"));
    }

    private Cost costOf(int agents) throws Exception {
        double heap = liveKilobytes();
        double before = serverMillis();
        double own = millisOf(ProcessHandle.current());
        double seconds = Timings.millisOf(() -> hold(agents)) / 1000;
        double up = serverMillis();
        Thread.sleep(WATCHED);
        double minute = (serverMillis() - up) * 60 / WATCHED.toSeconds();
        // What the first agents did while the last were starting is part of their life, and they were half of all on
        // average.
        double start = up - before - minute * seconds / 60 / 2;
        double managers = millisOf(ProcessHandle.current()) - own;
        System.out.printf("%d agents were live after %.0f s%n", agents, seconds);
        return new Cost(start / agents, minute / agents, managers / agents, (liveKilobytes() - heap) / agents);
    }

    private void hold(int agents) throws Exception {
        submit(
                agents / IN_A_RUN,
                BenchServer.runFile(
                        IN_A_RUN,
                        List.of("hold"),
                        Map.of("task", "A long task. ".repeat(300), "timeout_seconds", 7200, "max_cost_usd", 100)));
        patiently().until(() -> fleet.crowd.holding.sum() == agents);
    }

    private void release() {
        fleet.crowd.release();
        patiently().until(() -> count("runs.runs where finished_at is null and profile = 'default'") == 0);
    }

    private void submit(int runs, String runFile) throws Exception {
        try (ExecutorService clients = Executors.newFixedThreadPool(4)) {
            for (Future<String> run :
                    clients.invokeAll(Collections.<Callable<String>>nCopies(runs, () -> server.api.submit(runFile)))) {
                run.get();
            }
        }
    }

    private double oneMoreRun() throws Exception {
        var timings = new Timings();
        for (int i = 0; i < 31; i++) {
            Thread.sleep(BenchServer.QUIET);
            timings.time(() -> server.result(BenchServer.runFile("answer")));
        }
        return timings.median();
    }

    /** Of the server's process, which has the broker, and of its Postgres. */
    private double serverMillis() throws IOException {
        ProcessHandle process = server.user.serverProcess();
        return millisOf(process)
                + process.descendants().mapToDouble(CrowdBenchmark::millisOf).sum();
    }

    private static double millisOf(ProcessHandle process) {
        return process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis();
    }

    private double liveKilobytes() throws IOException {
        String total =
                server.jcmd("GC.class_histogram").strip().lines().toList().getLast();
        return Long.parseLong(total.replaceAll(".* ", "")) / 1000.0;
    }

    private long count(String rows) throws Exception {
        try (Connection connection = server.user.database();
                Statement statement = connection.createStatement();
                ResultSet found = statement.executeQuery("select count(*) from " + rows)) {
            found.next();
            return found.getLong(1);
        }
    }

    private static ConditionFactory patiently() {
        return Waiting.patiently().pollInterval(Duration.ofMillis(500)).atMost(Duration.ofMinutes(7));
    }
}
