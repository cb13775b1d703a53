package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A process of the test's own, whose output goes to files. */
final class Command {
    record Outcome(int exit, String out, String err) {
        Outcome succeeded() {
            return exited(0);
        }

        Outcome exited(int expected) {
            assertThat(exit).as("exit status, after%n%s%n%s", err, out).isEqualTo(expected);
            return this;
        }

        JsonNode json() {
            return Json.MAPPER.readTree(out);
        }
    }

    private final Process process;
    /** Asked for at the start: after the end, {@code onExit} would wait for whoever has the process's id by then. */
    private final CompletableFuture<Process> exit;

    private final Path out;
    private final Path err;

    Command(List<String> line, Map<String, String> environment, Path directory) {
        try {
            out = Files.createTempFile(directory, "out-", ".txt");
            err = Files.createTempFile(directory, "err-", ".txt");
            // A build in the background inherits an ignored SIGINT, which a user's terminal does not have.
            var builder = new ProcessBuilder(Stream.concat(Stream.of("env", "--default-signal"), line.stream())
                    .toList());
            builder.environment().clear();
            builder.environment().putAll(environment);
            process = builder.directory(directory.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            exit = process.onExit();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a tool of this machine, such as the engine's client. */
    static Outcome tool(Path directory, String... line) {
        return new Command(List.of(line), System.getenv(), directory).await();
    }

    Command input(byte[] bytes) throws IOException {
        process.getOutputStream().write(bytes);
        return this;
    }

    Outcome await() {
        return await(Duration.ofMinutes(2));
    }

    Outcome await(Duration patience) {
        try {
            process.getOutputStream().close();
            assertThat(process.waitFor(patience))
                    .as("the command has ended; it said%n%s", Files.readString(err))
                    .isTrue();
            return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    void awaitProgress(String text) {
        Waiting.patiently().untilAsserted(() -> assertThat(err).content(UTF_8).contains(text));
    }

    void interrupt() {
        tool(out.getParent(), "sh", "-c", "kill -INT " + process.pid()).succeeded();
    }

    void terminate() {
        process.destroy();
        exit.join();
    }
}
