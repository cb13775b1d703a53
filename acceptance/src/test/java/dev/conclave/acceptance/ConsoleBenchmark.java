package dev.conclave.acceptance;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Prints how the console does with a run of 50,000 events. It runs only when it is named. */
class ConsoleBenchmark {
    @Test
    void shouldOpenALargeRun() throws IOException {
        try (var user = new Installation("profiles: {bubblewrap: {sandbox: {backend: bubblewrap}}}")) {
            user.conclave("start").succeeded();

            System.out.println(ConsoleTest.browse(user, user.api(), "large-run.mjs")
                    .succeeded()
                    .out());
        }
    }
}
