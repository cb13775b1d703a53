package dev.conclave.cli.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalServerTest {
    private final List<String> notes = new CopyOnWriteArrayList<>();
    private final List<String> warnings = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    private Path home;
    private Path launcher;

    @BeforeEach
    void writeLauncher() throws IOException {
        home = folder.resolve("home");
        launcher = Files.writeString(
                folder.resolve("conclave"),
                "#!/bin/sh\nexec '" + System.getProperty("java.home") + "/bin/java' -XX:TieredStopAtLevel=1 -cp '"
                        + System.getProperty("java.class.path") + "' " + StandInServer.class.getName() + " \"$@\"\n");
        Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
    }

    @AfterEach
    void stop() {
        local(Map.of()).stop();
    }

    @Test
    void shouldGiveCommandsThatStartAtOnceTheSameServer() throws IOException {
        var other = CompletableFuture.supplyAsync(() -> local(Map.of()).obtain());
        ServerRecord server = local(Map.of()).obtain();

        assertThat(other.join().pid()).isEqualTo(server.pid());
        assertThat(server.exitsWhenIdle()).isTrue();
        assertThat(warnings).isEmpty();
        assertThat(Files.readString(Path.of("/proc/" + server.pid() + "/stat")).split(" ", -1)[5])
                .as("its session")
                .isEqualTo(Long.toString(server.pid()));
        assertThat(Files.getPosixFilePermissions(home.resolve("server.json")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        await("the loser's end").until(() -> ProcessHandle.current().children().count() == 1);
    }

    @Test
    void shouldRestartForAChangeOnlyWhenIdleAndCancelRunsOnStop() throws IOException {
        ServerRecord first = local(Map.of()).obtain();
        Files.writeString(home.resolve("conclave.yaml"), "changed");
        ServerRecord second = local(Map.of()).obtain();

        assertThat(first.process().isAlive()).isFalse();
        assertThat(warnings).isEmpty();

        Files.createFile(home.resolve("busy"));
        assertThat(local(Map.of("STAND_IN_KEY", "new")).obtain().pid()).isEqualTo(second.pid());
        assertThat(warnings).singleElement().asString().contains("have changed");
        assertThatThrownBy(() -> local(Map.of()).obtainLasting()).hasMessageContaining("still busy");

        assertThat(local(Map.of()).stop()).isTrue();
        assertThat(home.resolve("busy")).doesNotExist();
        assertThat(second.process().isAlive()).isFalse();
        assertThat(local(Map.of()).stop()).isFalse();
    }

    @Test
    void shouldReplaceAnIdleServerWithALastingOne() {
        ServerRecord passing = local(Map.of()).obtain();
        ServerRecord lasting = local(Map.of()).obtainLasting();

        assertThat(passing.process().isAlive()).isFalse();
        assertThat(lasting.exitsWhenIdle()).isFalse();
        assertThat(local(Map.of()).obtainLasting().pid()).isEqualTo(lasting.pid());
    }

    @Test
    void shouldStartAnotherOnceAServerThatIsShuttingDownHasGone() {
        ServerRecord leaving = local(Map.of()).obtain();
        ServerRecord.withdraw(home);

        var next = CompletableFuture.supplyAsync(() -> local(Map.of()).obtain());
        leaving.process().terminate();

        assertThat(next.join().pid()).isNotEqualTo(leaving.pid());
    }

    @Test
    void shouldShowOnlyWhatTheFailedServerPrinted() throws IOException {
        Files.createDirectories(home);
        Files.writeString(home.resolve("server.log"), "an earlier life\n");
        Files.writeString(home.resolve("conclave.yaml"), "invalid");

        assertThatThrownBy(() -> local(Map.of()).obtain())
                .hasMessageEndingWith("conclave.yaml:1: is invalid")
                .hasMessageNotContaining("earlier")
                .isInstanceOfSatisfying(
                        ServerException.class,
                        e -> assertThat(e.isInvalidConfiguration()).isTrue());
    }

    @Test
    void shouldNotTakeAnotherProcessWithThePidForTheServer() throws IOException {
        Files.createDirectories(home);
        record(new ProcessIdentity(ProcessHandle.current().pid(), "earlier"), true, Map.of("KEY", "s3cret"))
                .write(home);

        assertThat(local(Map.of()).find()).isEmpty();
        assertThat(home.resolve("server.json")).content().contains("KEY").doesNotContain("s3cret");

        Files.writeString(home.resolve("server.json"), "{damaged");
        assertThat(local(Map.of()).find()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "true, conclave.yaml, false, one, false",
        "true, conclave.yaml, false, two, true",
        "true, other.yaml, false, one, true",
        "false, other.yaml, false, one, false",
        "false, other.yaml, true, one, true"
    })
    void shouldKnowWhenAServerIsOutOfDate(
            boolean selfStarted, String file, boolean named, String key, boolean differs) {
        ServerRecord server = record(new ProcessIdentity(1, ""), selfStarted, Map.of("KEY", "one"));
        var setup = new ServerSetup(launcher, home, home.resolve(file), named, Map.of("KEY", key, "OTHER", "x"));

        assertThat(setup.differsFrom(server)).isEqualTo(differs);
    }

    @ParameterizedTest
    @CsvSource({
        "true, false, false, true, USE",
        "true, true, false, true, REPLACE",
        "true, true, false, false, WARN",
        "true, false, true, true, REPLACE",
        "true, false, true, false, REFUSE",
        "false, true, false, true, WARN",
        "false, false, true, true, USE"
    })
    void shouldReplaceOnlyAnIdleServerThatStartedByItself(
            boolean selfStarted, boolean outdated, boolean lasting, boolean idle, Reuse reuse) {
        assertThat(Reuse.decide(selfStarted, outdated, lasting, () -> idle)).isEqualTo(reuse);
    }

    private ServerRecord record(ProcessIdentity process, boolean selfStarted, Map<String, String> environment) {
        var fingerprint = Fingerprint.take(List.of(home.resolve("conclave.yaml")), Set.of("KEY"), environment);
        return new ServerRecord(process, URI.create("http://127.0.0.1"), selfStarted, fingerprint);
    }

    private LocalServer local(Map<String, String> environment) {
        var setup = new ServerSetup(launcher, home, home.resolve("conclave.yaml"), false, environment);
        return new LocalServer(setup, notes::add, warnings::add);
    }
}
