package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One {@code conclave serve} of a {@link Deployment}, with a home of its own. Its name is its node's. */
final class Member implements AutoCloseable {
    final String name;
    final Installation user;
    private final List<String> services;
    private long lastPid;

    Member(String name, Installation user, List<String> services) throws IOException {
        this.name = name;
        this.user = user;
        this.services = services;
        Files.writeString(user.home().resolve("node.id"), name);
    }

    Command launch() {
        return user.launch(Stream.concat(Stream.of("serve"), services.stream()).toArray(String[]::new));
    }

    void awaitServing() {
        Chaos.eventually().untilAsserted(() -> {
            assertThat(user.home().resolve("server.json"))
                    .as("%s serves: %s", name, complaints())
                    .exists();
            assertThat(user.serverRecord().path("pid").asLong())
                    .as("%s serves again: %s", name, complaints())
                    .isNotEqualTo(lastPid);
        });
    }

    void start() {
        launch();
        awaitServing();
    }

    /** With SIGKILL. */
    void kill() throws IOException {
        ProcessHandle process = user.serverProcess();
        process.destroyForcibly();
        awaitExitOf(process);
    }

    /** To the others, a stopped process is a machine that has vanished: it answers nothing, and closes nothing. */
    void setFrozen(boolean frozen) throws IOException {
        String kill =
                "kill -s " + (frozen ? "STOP " : "CONT ") + user.serverProcess().pid();
        Command.tool(user.folder(), "sh", "-c", kill).succeeded();
    }

    void awaitExitOf(ProcessHandle process) {
        lastPid = process.pid();
        Chaos.eventually().until(() -> !process.isAlive());
    }

    @Override
    public void close() throws IOException {
        user.close();
    }

    private String complaints() throws IOException {
        var text = new StringBuilder();
        try (var files = Files.newDirectoryStream(user.folder(), "err-*")) {
            for (Path file : files) {
                text.append(Files.readString(file));
            }
        }
        return text.toString();
    }
}
