package dev.conclave.sandbox.backend;

import static dev.conclave.sandbox.backend.TestMachine.mount;
import static dev.conclave.sandbox.backend.TestMachine.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.protocol.SocketNames;
import dev.conclave.schemas.SandboxSpec;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every backend must do. A limit that one does not enforce, it must declare. */
@Timeout(30)
public abstract class BackendContract {
    protected TestMachine node;
    protected Backend backend;
    protected Path shared;
    private final List<Sandbox> started = new ArrayList<>();

    protected abstract Backend newBackend(TestMachine on) throws IOException;

    /** The names of all that the node's sandboxes have on the machine or the engine. */
    protected abstract List<String> remains() throws IOException;

    protected SandboxSpec.Builder spec() {
        return TestMachine.spec(backend.alias(), "none").setMounts(List.of(mount(shared, shared, false)));
    }

    /** A new folder that its sandboxes can mount. */
    protected Path sharedFolder(String name) throws IOException {
        return node.shared(name);
    }

    @BeforeEach
    void open(@TempDir Path temp) throws IOException {
        node = new TestMachine(temp);
        shared = sharedFolder("shared");
        backend = newBackend(node);
    }

    @AfterEach
    void close() {
        if (backend != null) {
            started.forEach(Sandbox::remove);
            backend.close();
        }
    }

    @Test
    void shouldGiveEmptyWritableFoldersTheRuntimeAndNoneOfTheServersVariables() {
        Sandbox.Exit exit = run("""
                set -e
                for folder in "$CONCLAVE_WORKSPACE" "$CONCLAVE_STATE" "$HOME" "$TMPDIR"; do
                  touch "$folder/written"
                done
                echo "$(ls -A "$CONCLAVE_WORKSPACE"), $(cat RUNTIME/id), $GIVEN, ${SERVER_SECRET:-no secret}"
                printf é | wc -m
                echo complaint >&2
                exit 7
                """.replace("RUNTIME", backend.runtimeFolder()));

        assertThat(backend.probe().getReady()).isTrue();
        assertThat(exit.output().lines())
                .containsExactlyInAnyOrder("written, the runtime, to the worker, no secret", "1", "complaint");
        assertThat(exit.code()).isEqualTo(7);
        assertThat(exit.outOfMemory()).isFalse();
    }

    /** A backend on another machine overrides this with its own way to the bridge. */
    @Test
    protected void shouldReachTheBridgeAlthoughThePathOfItsSocketIsTooLong() throws IOException {
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            new SocketFolder(node.home().resolve("sockets")).bind(SocketNames.BRIDGE, server::bind);
            Sandbox sandbox = start("curl -sS --unix-socket $CONCLAVE_SOCKETS/bridge.sock http://localhost/");

            try (SocketChannel client = server.accept()) {
                client.write(UTF_8.encode("HTTP/1.0 200 OK\r\nContent-Length: 5\r\n\r\nhello"));

                assertThat(exitOf(sandbox).output()).isEqualTo("hello");
            }
        }
    }

    @Test
    void shouldMountReadOnlyAndWritableOrSayThatItCannot() throws IOException {
        Path data = sharedFolder("data");
        Files.writeString(data.resolve("in"), "given");

        String output = run(
                        "cp /mnt/data/in /mnt/out/copy; touch /mnt/data/new",
                        spec().setMounts(List.of(mount(data, "/mnt/data", true), mount(shared, "/mnt/out", false))))
                .output();

        assertThat(data.resolve("new")).doesNotExist();
        if (backend.probe().getUnenforced().contains("mounts")) {
            assertThat(shared).isEmptyDirectory();
        } else {
            assertThat(shared.resolve("copy")).hasContent("given");
            assertThat(output).contains("Read-only file system");
        }
    }

    @Test
    void shouldSendSigtermToTheMainProcessAlone() {
        Sandbox sandbox =
                start("sleep 600 & trap 'kill -0 $! && echo flushed; exit 3' TERM; touch $SHARED/ready; wait");
        awaitFile("ready");

        sandbox.terminate();

        assertThat(exitOf(sandbox)).isEqualTo(new Sandbox.Exit(3, false, "flushed"));
    }

    @Test
    void shouldStopEveryProcessInAPauseAndGoOnAfterIt() throws IOException {
        Sandbox sandbox = startTicking();

        sandbox.pause();
        sandbox.pause();
        assertNoMoreTicks();
        long ticks = ticks();
        sandbox.resume();
        sandbox.resume();

        soon().until(() -> ticks() > ticks);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shouldKillEveryProcessEvenInAPause(boolean paused) throws IOException {
        Sandbox sandbox = startTicking();
        if (paused) {
            sandbox.pause();
        }

        sandbox.kill();

        assertThat(sandbox.exit()).isCompletedWithValueMatching(exit -> exit.code() == 137 && !exit.outOfMemory());
        sandbox.resume();
        sandbox.terminate();
        sandbox.kill();
        assertNoMoreTicks();
    }

    @Test
    void shouldEndWhatTheMainProcessLeavesRunning() throws IOException {
        Sandbox sandbox = start("""
                (while true; do echo >> $SHARED/ticks; sleep 0.01; done) &
                until [ -s $SHARED/ticks ]; do sleep 0.01; done
                """);

        assertThat(exitOf(sandbox).code()).isZero();
        assertNoMoreTicks();
    }

    @Test
    void shouldSayThatItWasKilledForMemory() {
        Sandbox.Exit exit = run("exec tail /dev/zero", spec().setMemoryMb(48));

        assertThat(exit.outOfMemory()).isTrue();
    }

    @Test
    void shouldGoOnWhenOnlyAChildOfTheAgentIsKilledForMemory() {
        String agent = "bash -c 'tail /dev/zero; echo child: $?'";

        Sandbox.Exit exit = run(agent + " 2>/dev/null; true", spec().setMemoryMb(48));

        assertThat(exit).isEqualTo(new Sandbox.Exit(0, false, "child: 137"));
    }

    @Test
    void shouldKeepOnlyTheEndOfItsOutput() {
        assertThat(run("seq 20000").output()).endsWith("19999\n20000").hasSizeLessThan(2001);
    }

    @Test
    void shouldLeaveNothingBehindAndFollowNoLink() throws IOException {
        Path kept = Files.writeString(shared.resolve("kept"), "the user's");
        Sandbox sandbox = start("""
                cd "$CONCLAVE_WORKSPACE"
                ln -s $SHARED link
                mkdir -p locked/in && touch locked/in/file $'not\\xffutf8' && chmod 0 locked/in locked
                name=$(printf 'd%.0s' {1..200}); for i in {1..25}; do mkdir $name && cd $name; done
                touch $SHARED/ready; sleep 600
                """);
        awaitFile("ready");
        backend.sweep();
        assertThat(remains()).hasSize(1);

        sandbox.remove();

        assertThat(remains()).isEmpty();
        assertThat(kept).hasContent("the user's");
    }

    @Test
    void shouldSweepAwayWhatAnEarlierManagerLeft() throws IOException {
        exitOf(start("true"));

        try (Backend next = newBackend(node)) {
            assertThat(next.adopt("conclave-unknown")).isEmpty();
            next.sweep();
        }

        assertThat(remains()).isEmpty();
    }

    protected Sandbox start(String script) {
        Sandbox sandbox = backend.start(TestMachine.shell(withShared(script), spec()));
        started.add(sandbox);
        return sandbox;
    }

    protected Sandbox.Exit run(String script) {
        return run(script, spec());
    }

    protected Sandbox.Exit run(String script, SandboxSpec.Builder spec) {
        return TestMachine.run(backend, TestMachine.shell(withShared(script), spec));
    }

    protected static Sandbox.Exit exitOf(Sandbox sandbox) {
        return sandbox.exit().copy().orTimeout(30, TimeUnit.SECONDS).join();
    }

    protected void awaitFile(String name) {
        soon().until(() -> Files.exists(shared.resolve(name)));
    }

    /** The ticks come from a grandchild in a session of its own, which ignores SIGTERM. */
    protected Sandbox startTicking() {
        Sandbox sandbox = start(
                "(setsid bash -c \"trap '' TERM; while true; do echo >> $SHARED/ticks; sleep 0.01; done\"; true) & wait");
        awaitFile("ticks");
        return sandbox;
    }

    protected void assertNoMoreTicks() throws IOException {
        long ticks = ticks();
        soon().during(Duration.ofMillis(200)).atMost(Duration.ofSeconds(5)).until(() -> ticks() == ticks);
    }

    protected List<String> folders() throws IOException {
        try (Stream<Path> folders = Files.list(node.home().resolve("sandboxes").resolve(backend.alias()))) {
            return folders.map(Path::toString).toList();
        }
    }

    private long ticks() throws IOException {
        return Files.size(shared.resolve("ticks"));
    }

    private String withShared(String script) {
        return "SHARED=" + shared + "\n" + script;
    }
}
