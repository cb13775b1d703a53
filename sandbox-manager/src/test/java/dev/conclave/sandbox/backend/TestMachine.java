package dev.conclave.sandbox.backend;

import dev.conclave.kit.config.Home;
import dev.conclave.schemas.Mount;
import dev.conclave.schemas.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A node's folders, in a home that only its owner may enter and whose path is too long for a socket. */
public final class TestMachine {
    private final Path root;
    private final Path home;

    public TestMachine(Path temp) throws IOException {
        root = temp.toRealPath();
        home = Home.open(root.resolve("a-long-name-".repeat(10))).root();
        write(home.resolve("admin.token"), "the admin's token", "rw-r--r--");
        write(folder(home.resolve("runtime")).resolve("id"), "the runtime", "rw-r--r--");
        folder(home.resolve("sockets"));
    }

    public Path home() {
        return home;
    }

    public Machine machine(Map<String, String> environment) throws IOException {
        return machine(environment, Account.ofServer());
    }

    public Machine machine(Map<String, String> environment, Account server) throws IOException {
        var variables = new HashMap<>(Map.of("SERVER_SECRET", "not for agents"));
        variables.putAll(environment);
        return new Machine(
                new Home(home).nodeId(),
                variables,
                server,
                home.resolve("runtime"),
                home.resolve("sockets"),
                folder(home.resolve("sandboxes")),
                new OffLimits(List.of(home)));
    }

    /** A folder beside the home that any user may write to. */
    public Path shared(String name) throws IOException {
        return Files.setPosixFilePermissions(
                Files.createDirectories(root.resolve(name)), PosixFilePermissions.fromString("rwxrwxrwx"));
    }

    public static SandboxSpec.Builder spec(String backend, String image) {
        return SandboxSpec.newBuilder()
                .setBackend(backend)
                .setImage(image)
                .setMemoryMb(256)
                .setCpus(1)
                .setUser("agent");
    }

    public static Mount mount(Path source, Object target, boolean readOnly) {
        return Mount.newBuilder()
                .setSource(source.toString())
                .setTarget(target.toString())
                .setReadOnly(readOnly)
                .build();
    }

    public static SandboxLaunch shell(String script, SandboxSpec.Builder spec) {
        return new SandboxLaunch(List.of("/bin/bash", "-c", script), Map.of("GIVEN", "to the worker"), spec.build());
    }

    /** Starts a sandbox, waits for its end and removes it. */
    public static Sandbox.Exit run(Backend backend, SandboxLaunch launch) {
        Sandbox sandbox = backend.start(launch);
        try {
            return sandbox.exit().copy().orTimeout(30, TimeUnit.SECONDS).join();
        } finally {
            sandbox.remove();
        }
    }

    public static Path write(Path file, String text, String permissions) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.setPosixFilePermissions(
                Files.writeString(file, text), PosixFilePermissions.fromString(permissions));
    }

    /** A script that prints a word. */
    public static Path program(Path file, String word) throws IOException {
        return write(file, "#!/bin/sh\necho " + word + "\n", "rwxr-xr-x");
    }

    public static ConditionFactory soon() {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(20));
    }

    private static Path folder(Path path) throws IOException {
        return Files.setPosixFilePermissions(
                Files.createDirectories(path), PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}
