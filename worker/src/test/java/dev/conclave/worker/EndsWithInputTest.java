package dev.conclave.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.protocol.WorkerVariables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EndsWithInputTest {
    /** With no bridge to answer, a worker would otherwise wait for one without end. */
    @Test
    void shouldEndWhenItsManagerHasDiedBeforeItBegan(@TempDir Path folder) throws Exception {
        var launch = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName());
        launch.environment().clear();
        launch.environment()
                .putAll(Map.of(
                        WorkerVariables.SOCKETS, folder.toString(),
                        WorkerVariables.SANDBOX_TOKEN, "made-up",
                        WorkerVariables.WORKSPACE, folder.toString(),
                        WorkerVariables.STATE, folder.toString(),
                        WorkerVariables.ENDS_WITH_INPUT, "true"));
        Process worker = launch.start();
        try {
            worker.getOutputStream().close();

            assertThat(worker.waitFor(Duration.ofSeconds(45))).isTrue();
            assertThat(worker.exitValue()).isOne();
        } finally {
            worker.destroyForcibly();
        }
    }
}
