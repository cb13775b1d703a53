package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.acceptance.Scoreboard.Figure;
import org.junit.jupiter.api.Tag;

/** How long a user waits for a command, from the start of {@code bin/conclave} to its exit. */
class CommandsBenchmark {
    private static final int RUNS = 20;
    private static final int LISTINGS = 15;
    private static final int STARTS = 3;

    @Benchmark
    @Tag("commands")
    void commands(Scoreboard board) throws Exception {
        try (var server = BenchServer.onBubblewrap("")) {
            Installation user = server.user;
            for (int i = 0; i < RUNS; i++) {
                server.result(BenchServer.runFile("echo", "hello"));
            }
            server.settle(2);
            var listings = new Timings();
            for (int i = 0; i < LISTINGS; i++) {
                listings.time(() ->
                        assertThat(user.conclave("runs").succeeded().out()).contains("succeeded"));
            }
            board.under("`conclave runs`, server up", new Figure(listings.median(), "ms"), 300);

            var starts = new Timings();
            for (int i = 0; i < STARTS; i++) {
                user.conclave("stop").succeeded();
                starts.time(() -> assertThat(user.conclave("run", Installation.example("hello.yaml"))
                                .succeeded()
                                .out())
                        .contains("42"));
            }
            board.under("`conclave run`, no server up, used home", new Figure(starts.median() / 1000, "s"), 10);
        }
    }
}
