package dev.conclave.sandbox.supervision;

import static dev.conclave.sandbox.backend.TestMachine.mount;
import static dev.conclave.sandbox.backend.TestMachine.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.tokens.Tokens;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SettableClock;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.sandbox.docker.DockerBackend;
import dev.conclave.sandbox.docker.TestEngine;
import dev.conclave.sandbox.host.BubblewrapBackend;
import dev.conclave.sandbox.host.ProcessBackend;
import dev.conclave.schemas.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pool on real backends. A script stands in for the worker, and notes its token. */
@Tag("server")
class WarmPoolTest {
    private static final String WORKER = """
            #!/bin/bash
            [ -d /task ] || exec sleep 600
            touch /task/$CONCLAVE_SANDBOX_TOKEN
            until [ -e /task/$CONCLAVE_SANDBOX_TOKEN.sh ]; do sleep 0.05; done
            . /task/$CONCLAVE_SANDBOX_TOKEN.sh
            """;

    private final SettableClock clock = new SettableClock();
    private final WarmPool pool = new WarmPool(2, clock);
    private TestMachine node;
    private Machine machine;
    private BubblewrapBackend bubblewrap;
    private Path task;

    @BeforeEach
    void prepare(@TempDir Path temp) throws IOException {
        node = new TestMachine(temp);
        machine = node.machine(Map.of());
        TestMachine.write(machine.runtime().resolve("bin/java"), WORKER, "rwxr-xr-x");
        bubblewrap = new BubblewrapBackend(machine);
        task = node.shared("task");
    }

    @AfterEach
    void close() {
        pool.close();
        bubblewrap.close();
    }

    @Test
    void shouldHandOutEachWaitingSandboxOnceAndReplaceIt() throws IOException {
        use("default", spec());
        List<String> waiting = awaitTwoBesides(List.of(), this::sandboxes);

        IdleSandbox first = pool.take("default", bubblewrap, spec().build());
        IdleSandbox second = pool.take("default", bubblewrap, spec().build());

        assertThat(List.of(first.sandbox().id(), second.sandbox().id())).hasSameElementsAs(waiting);
        assertThat(tokenOf(first)).isNotEqualTo(tokenOf(second));
        first.sandbox().remove();
        second.sandbox().remove();
        awaitTwoBesides(waiting, this::sandboxes);
        pool.close();
        assertThat(sandboxes()).isEmpty();
    }

    @Test
    void shouldHoldAWarmSandboxToItsMemoryLimitOnceItIsAssigned() throws IOException {
        use("default", spec().setMemoryMb(32));
        List<String> waiting = awaitTwoBesides(List.of(), this::sandboxes);
        IdleSandbox idleSandbox =
                pool.take("default", bubblewrap, spec().setMemoryMb(32).build());

        tell(tokenOf(idleSandbox), "exec tail /dev/zero");

        assertThat(waiting).contains(idleSandbox.sandbox().id());
        assertThat(idleSandbox
                        .sandbox()
                        .exit()
                        .orTimeout(20, TimeUnit.SECONDS)
                        .join()
                        .outOfMemory())
                .isTrue();
    }

    @Test
    void shouldDropWhatWaitsWhenItsProfileChangesOrAMountIsReplaced() throws IOException {
        Path data = TestMachine.write(node.shared("data").resolve("file"), "old", "rw-r--r--");
        SandboxSpec.Builder spec = spec().setMounts(List.of(mount(data, "/data", true)));
        use("default", spec);
        List<String> first = awaitTwoBesides(List.of(), this::sandboxes);

        assertThat(use("default", spec.setMemoryMb(128))).isNotIn(first);
        List<String> second = awaitTwoBesides(first, this::sandboxes);

        Files.move(
                TestMachine.write(data.resolveSibling("next"), "new", "rw-r--r--"),
                data,
                StandardCopyOption.ATOMIC_MOVE);
        assertThat(use("default", spec)).isNotIn(second);
        awaitTwoBesides(second, this::sandboxes);
    }

    @Test
    void shouldReplaceSandboxesThatDiedWhileTheyWaited() throws IOException {
        use("default", spec());
        List<String> waiting = awaitTwoBesides(List.of(), this::sandboxes);

        for (String token : namesIn(task)) {
            tell(token, "exit 1");
        }

        awaitTwoBesides(waiting, () -> {
            pool.review();
            return sandboxes();
        });
    }

    @Test
    void shouldKeepOnlyTheShapesUsedLastAndNoneForLong() {
        use("oldest", spec());
        List<String> oldest = awaitTwoBesides(List.of(), this::sandboxes);
        for (int i = 1; i < WarmPoolInventory.MOST_SHAPES; i++) {
            use("profile-" + i, spec().setMounts(List.of()));
        }
        clock.advance(Duration.ofMinutes(1));
        use("newest", spec().setMounts(List.of()));
        soon().untilAsserted(() -> assertThat(sandboxes())
                .hasSize(2 * WarmPoolInventory.MOST_SHAPES)
                .doesNotContainAnyElementsOf(oldest));

        clock.advance(WarmPoolInventory.UNUSED_FOR.minusMinutes(1));
        pool.review();

        soon().untilAsserted(() -> assertThat(sandboxes()).hasSize(2));
    }

    @Test
    void shouldKeepNothingForAShapeThatCannotStartOrABackendThatIsNotWarmable() throws IOException {
        assertThatThrownBy(() -> use("root", spec().setUser("root"))).isInstanceOf(SandboxException.class);
        try (var process = new ProcessBackend(machine)) {
            pool.take("plain", process, spec().setMounts(List.of()).build())
                    .sandbox()
                    .remove();

            // Refills go in order, so the other two have had their turns.
            use("default", spec());
            awaitTwoBesides(List.of(), this::sandboxes);

            assertThat(namesIn(machine.scratch().resolve(ProcessBackend.ALIAS))).isEmpty();
        }
    }

    @Test
    void shouldReplaceContainersWhoseImageNameHasMoved() throws IOException {
        Machine withEngine = node.machine(TestEngine.environment());
        try (var engine = new TestEngine();
                var docker = new DockerBackend(withEngine, clock);
                pool) {
            Callable<List<String>> containers = () -> engine.containersOf(withEngine.node());
            String image = engine.imageWith("LABEL edition=first");
            SandboxSpec spec = spec().setImage(image).build();
            pool.take("default", docker, spec).sandbox().remove();
            List<String> waiting = awaitTwoBesides(List.of(), containers);

            String old = engine.client().inspectImageCmd(image).exec().getId();
            engine.client().tagImageCmd(old, engine.newImageName(), "latest").exec();
            engine.client()
                    .tagImageCmd(engine.imageWith("LABEL edition=second"), image, "latest")
                    .exec();
            pool.review();

            awaitTwoBesides(waiting, containers);
            pool.close();
            assertThat(engine.containersOf(withEngine.node())).isEmpty();
        }
    }

    private SandboxSpec.Builder spec() {
        return TestMachine.spec("auto", "none").setMounts(List.of(mount(task, "/task", false)));
    }

    /** Takes a sandbox and removes it. Returns its id. */
    private String use(String profile, SandboxSpec.Builder spec) {
        IdleSandbox idleSandbox = pool.take(profile, bubblewrap, spec.build());
        idleSandbox.sandbox().remove();
        return idleSandbox.sandbox().id();
    }

    /** Waits until there are just two sandboxes, both new, and long enough for the pool to have them. */
    private static List<String> awaitTwoBesides(Collection<String> gone, Callable<List<String>> sandboxes) {
        return soon().during(Duration.ofMillis(300))
                .until(sandboxes, found -> found.size() == 2 && found.stream().noneMatch(gone::contains));
    }

    private List<String> sandboxes() throws IOException {
        return namesIn(machine.scratch().resolve(BubblewrapBackend.ALIAS));
    }

    private String tokenOf(IdleSandbox idleSandbox) {
        return soon().until(
                        () -> namesIn(task).stream()
                                .filter(token -> Tokens.sha256(token).equals(idleSandbox.tokenSha256()))
                                .toList(),
                        tokens -> !tokens.isEmpty())
                .getFirst();
    }

    private void tell(String token, String script) throws IOException {
        Files.move(TestMachine.write(task.resolve("next"), script, "rw-r--r--"), task.resolve(token + ".sh"));
    }

    private static List<String> namesIn(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(entry -> entry.getFileName().toString()).toList();
        }
    }
}
