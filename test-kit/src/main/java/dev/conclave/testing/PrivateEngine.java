package dev.conclave.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;
import org.springframework.util.FileSystemUtils;

/**
 * A container engine that one test has to itself, and so may stop. It has its own data, socket, mounts and network, and
 * the image of {@link TestTools#image()}.
 */
public final class PrivateEngine implements AutoCloseable {
    private final Path folder;
    private Process daemon;

    public PrivateEngine() throws IOException {
        this("{}");
    }

    /** With that as its {@code daemon.json}. */
    public PrivateEngine(String settings) throws IOException {
        String image = TestTools.image();
        Privileges.requireRoot("start a container engine");
        folder = Files.createTempDirectory(Path.of("/tmp"), "conclave-engine-");
        Files.writeString(folder.resolve("daemon.json"), settings);
        daemon = launch();
        try {
            awaitAnswer();
            run(List.of("sh", "-c", "docker save \"$1\" | docker --host \"$2\" load", "sh", image, host()));
        } catch (RuntimeException e) {
            daemon.destroy();
            throw e;
        }
    }

    /** The value for {@code DOCKER_HOST}. */
    public String host() {
        return "unix://" + folder.resolve("docker.sock");
    }

    /** The whole id of each container, running or not. */
    public List<String> containers() {
        return docker("ps", "--all", "--quiet", "--no-trunc");
    }

    /** The lines that the engine's client prints. */
    public List<String> docker(String... arguments) {
        var line = new ArrayList<>(List.of("docker", "--host", host()));
        line.addAll(List.of(arguments));
        return run(line);
    }

    /** As a package upgrade does it, which ends every container. */
    public void restart() throws IOException {
        stop();
        daemon = launch();
        awaitAnswer();
    }

    /** Makes it take calls and answer none, or go on. Its containers run either way. */
    public void setHung(boolean hung) {
        run(List.of("sh", "-c", "kill -s \"$1\" \"$2\"", "sh", hung ? "STOP" : "CONT", Long.toString(daemon.pid())));
    }

    @Override
    public void close() throws IOException {
        try {
            setHung(false);
            containers().forEach(container -> docker("rm", "--force", container));
        } finally {
            stop();
            FileSystemUtils.deleteRecursively(folder);
        }
    }

    private Process launch() throws IOException {
        String start = """
                ip link set lo up && exec dockerd --config-file "$1/daemon.json" --data-root "$1/data" \
                --exec-root "$1/run" --pidfile "$1/pid" --host "$2" --bridge none --iptables=false""";
        return new ProcessBuilder("unshare", "--net", "--mount", "sh", "-c", start, "sh", folder.toString(), host())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
    }

    private void stop() {
        daemon.destroy();
        daemon.onExit().join();
    }

    private void awaitAnswer() {
        Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .failFast("dockerd has ended: see " + folder.resolve("log"), () -> !daemon.isAlive())
                .ignoreExceptionsInstanceOf(IllegalStateException.class)
                .until(() -> !docker("version").isEmpty());
    }

    private static List<String> run(List<String> line) {
        try {
            Process process = new ProcessBuilder(line).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(line + " failed: " + output);
            }
            return output.lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
