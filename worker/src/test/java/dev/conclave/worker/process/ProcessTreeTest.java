package dev.conclave.worker.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProcessTreeTest {
    private static final int SCRIPTS = 40;

    /** The second obeys only SIGKILL. */
    @ParameterizedTest
    @ValueSource(strings = {":", "trap '' TERM"})
    void shouldLetNoScriptGoOnToItsNextCommand(String preamble, @TempDir Path folder) throws Exception {
        String scripts = "%s; for n in $(seq %d); do (sleep 600; : > went-on-$n) & done; wait; : > went-on"
                .formatted(preamble, SCRIPTS);
        Process root = new ProcessBuilder("sh", "-c", scripts)
                .directory(folder.toFile())
                .start();
        List<ProcessHandle> all;
        try {
            all = await().atMost(Duration.ofMinutes(1))
                    .until(() -> root.descendants().toList(), found -> found.size() == 2 * SCRIPTS);
        } finally {
            new ProcessTree(List.of(root.toHandle()), "MARK=" + folder).end(Duration.ofMillis(200));
        }

        // A process that is dead, but not yet reaped, has no program.
        await().until(() ->
                all.stream().allMatch(process -> process.info().command().isEmpty()));
        assertThat(folder).isEmptyDirectory();
    }
}
