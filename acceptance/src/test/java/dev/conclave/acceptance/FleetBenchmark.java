package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.acceptance.Scoreboard.Baseline;
import dev.conclave.acceptance.Scoreboard.Figure;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Tag;
import tools.jackson.databind.JsonNode;

/**
 * Many agents in containers. The provider answers none of them until all have called, so they do run at once. The pool
 * is off, since it would start a fifth of the small run ahead and only a fiftieth of the large one.
 */
class FleetBenchmark {
    private static final int LINES = 1000;
    private static final String AGENT = """
            curl -sSf -o /dev/null $ANTHROPIC_BASE_URL/v1/messages -H 'content-type: application/json' \\
              -d '{"model": "claude-bench", "max_tokens": 10, "messages": [{"role": "user", "content": "Hi"}]}' &&
            """ + BenchServer.printing(LINES);
    private static final String CONFIGURATION = """
            sandbox: {slots: 100, warm: 0}
            profiles: {default: {sandbox: {backend: docker, image: $IMAGE}, limits: {max_agents: 100}}}
            """;

    private record Result(double seconds, double workerMebibytes, long lost) {}

    @Benchmark
    @Tag("fleet")
    void fleet(Scoreboard board) throws Exception {
        try (var provider = ScriptedProvider.start(_ -> Reply.text("unscripted"));
                var server = BenchServer.onDocker(CONFIGURATION + BenchServer.models(provider))) {
            // The small run is cheap to repeat. Were it the first, the JVM's warming up would flatter the ratio.
            run(server, provider, 10);
            Result ten = run(server, provider, 10);
            Result hundred = run(server, provider, 100);

            board.atMost(
                    "100 agents at once",
                    new Figure(hundred.seconds(), "s"),
                    new Baseline("10 agents", ten.seconds()),
                    11);
            board.none("Of their 100,000 lines and 100 calls, lost", hundred.lost());
            board.under("The largest of their workers, idle", new Figure(hundred.workerMebibytes(), "MiB"), 60);
            board.under("The server's peak, with Kafka and Postgres", new Figure(server.peakMebibytes(), "MiB"), 1536);
        }
    }

    /** Timed until the audit trail has all of it. */
    private static Result run(BenchServer server, ScriptedProvider provider, int agents) throws Exception {
        var workers = new Timings();
        var allCalled = new Phaser(agents) {
            @Override
            protected boolean onAdvance(int phase, int parties) {
                server.workers().forEach(worker -> workers.add(BenchServer.mebibytes(worker, "status", "VmRSS")));
                return true;
            }
        };
        provider.script(_ -> {
            allCalled.arriveAndAwaitAdvance();
            return Reply.text("Hello");
        });
        String runFile = BenchServer.runFile(agents, List.of("sh", "-c", AGENT), Map.of());
        var run = new ArrayList<String>();
        double millis = Timings.millisOf(() -> run.add(server.audited(runFile)));
        Waiting.patiently().until(() -> server.api.liveAttempts().isEmpty());

        assertThat(workers.count()).isEqualTo(agents);
        long lines = distinct(server.api.events(run.getFirst(), "type=message"), "/message/content");
        long calls = distinct(server.api.events(run.getFirst(), "type=model.completed"), "/model/name");
        return new Result(millis / 1000, workers.percentile(100), agents * (LINES + 1L) - lines - calls);
    }

    private static long distinct(List<JsonNode> events, String pointer) {
        return events.stream()
                .map(event -> List.of(event.path("agent"), event.at(pointer)))
                .distinct()
                .count();
    }
}
