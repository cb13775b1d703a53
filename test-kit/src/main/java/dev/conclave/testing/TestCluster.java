package dev.conclave.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The two-node Kubernetes of {@code infra/test-cluster}, started once for all tests of this process. One that runs
 * already is used if {@code CONCLAVE_TEST_CLUSTER} names its folder.
 */
public final class TestCluster {
    private static @Nullable TestCluster shared;

    private final Path folder;

    private TestCluster(Path folder) {
        this.folder = folder;
    }

    public static synchronized TestCluster get() throws IOException {
        if (shared == null) {
            String running = System.getenv("CONCLAVE_TEST_CLUSTER");
            shared = new TestCluster(Path.of(running == null ? start() : running));
        }
        return shared;
    }

    public Path kubeconfig() {
        return folder.resolve("kubeconfig");
    }

    /** A new folder that any user on both nodes may write to. */
    public Path newVolume() throws IOException {
        return Files.setPosixFilePermissions(
                Files.createTempDirectory(folder.resolve("volumes"), "v"),
                PosixFilePermissions.fromString("rwxrwxrwx"));
    }

    /** Puts images of the tests' engine on both nodes. */
    public void load(Collection<String> images) {
        var _ = run(
                Stream.concat(Stream.of(folder.resolve("load").toString()), images.stream())
                        .toList(),
                "");
    }

    /** What it prints. It must succeed. */
    public String kubectl(String... arguments) {
        return run(kubectlLine(arguments), "");
    }

    public List<String> kubectlLine(String... arguments) {
        return Stream.concat(
                        Stream.of(
                                "kubectl",
                                "--kubeconfig",
                                kubeconfig().toString(),
                                "--cache-dir",
                                folder.resolve("cache").toString()),
                        Stream.of(arguments))
                .toList();
    }

    public void apply(String objects) {
        var _ = run(kubectlLine("apply", "--validate=false", "--filename", "-"), objects);
    }

    /** Makes the cluster accept network policies and ignore them, as one with no such plugin does, or not. */
    public void setUnenforced(boolean unenforced) throws IOException {
        mark(folder.resolve("unenforced"), unenforced);
    }

    /** Makes a node's kubelet stand still, or go on. */
    public void setSilent(String node, boolean silent) throws IOException {
        mark(folder.resolve(node).resolve("silent"), silent);
    }

    private static void mark(Path file, boolean present) throws IOException {
        if (present) {
            Files.writeString(file, "");
        } else {
            Files.deleteIfExists(file);
        }
    }

    private static String start() throws IOException {
        var _ = TestTools.image();
        Privileges.requireRoot("start a cluster");
        assumeTrue(
                Files.isDirectory(Path.of("/sys/fs/cgroup/memory")),
                "The test cluster needs version 1 of control groups.");
        Path log = Files.createTempFile("conclave-cluster-", ".log");
        Process keeper = new ProcessBuilder(
                        TestTools.checkout().resolve("infra/test-cluster/start").toString())
                .redirectError(log.toFile())
                .start();
        String folder = keeper.inputReader().readLine();
        String said = Files.readString(log);
        Files.delete(log);
        if (folder == null) {
            throw new IOException("The cluster did not start:\n" + said);
        }
        // It would end with this process anyway, when its input closes, but the next tests should have the cores.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            keeper.destroy();
            keeper.onExit().join();
        }));
        return folder;
    }

    private static String run(List<String> line, String input) {
        try {
            Process process = new ProcessBuilder(line).start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(line + " failed: " + errors);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
