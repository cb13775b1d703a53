package dev.conclave.acceptance;

import java.io.IOException;
import org.junit.jupiter.api.Tag;

/** Prints how the console does with a run of 50,000 events. */
class ConsoleBenchmark {
    @Benchmark
    @Tag("console")
    void shouldOpenALargeRun() throws IOException {
        try (var server = BenchServer.onBubblewrap("profiles: {bubblewrap: {sandbox: {backend: bubblewrap}}}")) {

            System.out.println(ConsoleTest.browse(server.user, server.api, "large-run.mjs")
                    .succeeded()
                    .out());
        }
    }
}
