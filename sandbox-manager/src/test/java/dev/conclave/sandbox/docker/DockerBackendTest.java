package dev.conclave.sandbox.docker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.dockerjava.api.model.HostConfig;
import com.github.dockerjava.api.model.Image;
import dev.conclave.kit.config.Home;
import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.IsolationContract;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SnapshotHost;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.SandboxSpec;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class DockerBackendTest extends IsolationContract {
    private static TestEngine engine;

    @BeforeAll
    static void connect() {
        engine = new TestEngine();
    }

    @AfterAll
    static void disconnect() {
        if (engine != null) {
            engine.close();
        }
    }

    @Override
    protected Backend newBackend(TestMachine on) throws IOException {
        return new DockerBackend(on.machine(TestEngine.environment()), Clock.systemUTC());
    }

    @Override
    protected List<String> remains() {
        String id = new Home(node.home()).nodeId();
        List<Image> images = engine.client()
                .listImagesCmd()
                .withLabelFilter(Map.of(DockerBackend.NODE_LABEL, id))
                .exec();
        return Stream.concat(engine.containersOf(id).stream(), images.stream().map(Image::getId))
                .toList();
    }

    @Override
    protected SandboxSpec.Builder spec() {
        return super.spec().setImage(TestTools.image());
    }

    @Test
    void shouldKeepNoFilesOfAnImageWhoseWorkspaceIsAVolume() {
        var host = (SnapshotHost) backend;
        Sandbox first = host.startWith(
                TestMachine.shell("true", spec().setImage(engine.imageWith("VOLUME /workspace"))), List.of());
        exitOf(first);

        assertThatThrownBy(() -> host.keep(first)).hasMessageContaining("volume at /workspace");
        first.remove();
    }

    @Test
    void shouldUseTheProfilesSharedMemoryAndStartNothingOnAnotherRuntimeThanItsOwn() {
        assertThat(run("df -m --output=size /dev/shm | tail -1", spec().setShmMb(12))
                        .output())
                .isEqualTo("12");
        assertThatThrownBy(() -> run("true", spec().setRuntime("not-installed")))
                .hasMessageContaining("not-installed");
    }

    @Test
    void shouldSetTheLimitsWithinWhatTheEngineHas() {
        Sandbox sandbox = backend.start(TestMachine.shell("true", spec().setCpus(4096)));
        HostConfig config =
                engine.client().inspectContainerCmd(sandbox.id()).exec().getHostConfig();
        sandbox.remove();

        assertThat(config.getNanoCPUs())
                .isEqualTo(engine.client().infoCmd().exec().getNCPU() * 1_000_000_000L);
        assertThat(config.getMemory()).isEqualTo(config.getMemorySwap()).isEqualTo(256L << 20);
        assertThat(config.getPidsLimit()).isEqualTo(Backend.MAX_PROCESSES);
        assertThat(sandbox.image().orElseThrow().digest()).matches("sha256:[0-9a-f]{64}");
    }

    @Test
    void shouldKeepTheVariablesOfAnImageAndSupplyTheAgentClisAfterItsOwn() throws IOException {
        String image = engine.imageWith("""
                ENV PATH=/own:/usr/bin:/bin COLOUR=blue HOME=/root
                USER 4321
                ENTRYPOINT ["false"]
                CMD ["ignored"]
                """);
        var environment = Map.of(
                "DOCKER_HOST",
                TestTools.dockerHost(),
                "PATH",
                TestTools.nodeModules().resolve(".bin").toString());

        try (var other = new DockerBackend(node.machine(environment), Clock.systemUTC())) {
            String script =
                    "echo $0 $PATH $COLOUR $HOME; claude --version; codex --version; ls /conclave/clis/codex/bin";

            assertThat(TestMachine.run(other, TestMachine.shell(script, spec().setImage(image)))
                            .output())
                    .contains(
                            "/bin/bash /own:/usr/bin:/bin:/conclave/clis/claude:/conclave/clis/codex/bin blue /home/agent")
                    .contains("Claude Code", "codex-cli", "codex-code-mode-host");
        }
    }

    @Test
    void shouldRefuseAnImageWithoutGlibc() {
        String image = engine.imageWith("RUN rm -f /lib64/ld-linux-x86-64.so.2 /lib/ld-linux-aarch64.so.1");

        assertThatThrownBy(() -> run("true", spec().setImage(image))).hasMessageContainingAll(image, "musl", "Debian");
        assertThat(remains()).isEmpty();
    }

    @Test
    void shouldLetRootInstallAPackageWithFewCapabilities() {
        Sandbox.Exit exit = run("""
                set -e
                mkdir -p /tmp/p/DEBIAN /tmp/p/usr/bin
                printf 'Package: hi\\nVersion: 1\\nArchitecture: all\\nMaintainer: none\\nDescription: hi\\n' > /tmp/p/DEBIAN/control
                printf '#!/bin/sh\\nuseradd --system hi && chown hi /usr/bin/hi && chmod 755 /usr/bin/hi' > /tmp/p/DEBIAN/postinst
                echo 'echo installed' > /tmp/p/usr/bin/hi; chmod +x /tmp/p/DEBIAN/postinst
                mkdir /repo && cd /repo && dpkg-deb --build /tmp/p hi.deb >/dev/null
                { cat /tmp/p/DEBIAN/control; echo "Filename: ./hi.deb"; echo "Size: $(stat -c %s hi.deb)"
                  echo "SHA256: $(sha256sum < hi.deb | cut -c-64)"; } > Packages
                rm -f /etc/apt/sources.list.d/*; echo 'deb [trusted=yes] copy:/repo ./' > /etc/apt/sources.list
                apt-get update >/dev/null && apt-get install -y hi >/dev/null
                hi; grep -E 'CapBnd|NoNewPrivs' /proc/self/status
                """, spec().setUser("root"));

        assertThat(exit.output()).contains("installed", "CapBnd:\t00000000000000cb", "NoNewPrivs:\t1");
    }

    @Test
    void shouldRunAsTheServersUserAndLeaveItNoFile() throws IOException {
        Machine machine = node.machine(TestEngine.environment(), new Account(1234, 1234));
        try (var other = new DockerBackend(machine, Clock.systemUTC())) {
            String script = "git init -q && git -c user.name=A -c user.email=a@b commit -q --allow-empty -m a && id -u";

            assertThat(TestMachine.run(other, TestMachine.shell(script, spec())).output())
                    .isEqualTo("1234");
            assertThat(machine.scratch()).isEmptyDirectory();
        }
    }

    @Test
    void shouldServeACallWhileFiftySandboxesAreSilent() throws IOException {
        Sandbox first = backend.start(TestMachine.shell("exec sleep 600", spec()));
        backend.close();
        backend = newBackend(node);
        // Each adoption waits on a connection of its own, as a container of its own would.
        List<Sandbox> silent = Stream.generate(() -> backend.adopt(first.id()).orElseThrow())
                .limit(50)
                .toList();

        assertThat(run("echo served").output()).isEqualTo("served");
        assertThat(silent).noneMatch(sandbox -> sandbox.exit().isDone());
        silent.getLast().kill();

        assertThat(silent).allMatch(sandbox -> sandbox.exit().join().code() == 137);
        silent.getLast().remove();
    }

    @Test
    void shouldLeaveTheContainersOfOtherNodesAlone() throws IOException {
        Sandbox mine = start("exec sleep 600");

        try (Backend other = newBackend(new TestMachine(node.shared("other")))) {
            assertThat(other.adopt(mine.id())).isEmpty();
            other.sweep();
        }

        assertThat(remains()).containsExactly(mine.id());
    }

    @Test
    void shouldSayWhyAnImageCannotBeHad() {
        assertThatThrownBy(() -> backend.prepare(
                                spec().setImage(TestEngine.unpullable()).build(), _ -> {})
                        .join())
                .hasMessageContainingAll("could not be pulled", "connection refused", "docker pull");
        assertThatThrownBy(() -> backend.prepare(spec().setImage("a/../../info").build(), _ -> {})
                        .join())
                .hasMessageContaining("not the name of an image");
    }

    @Test
    void shouldBuildItsOwnImageWhenThatIsMissing() throws IOException {
        // The engine has no network, so the two installers only note what they were asked for.
        String base = engine.imageWith("""
                RUN for tool in apt-get npm; do printf '#!/bin/sh\\necho "$@" >> /asked\\n' > /usr/local/bin/$tool; done \\
                    && chmod +x /usr/local/bin/*
                """);
        var build = new ImageBuild(base, engine.newImageName(), Map.of("CODEX_VERSION", "1.2.3"), "none");
        SandboxSpec.Builder spec = spec().setImage(build.tag());
        var lines = new ArrayList<String>();

        try (var other = new DockerBackend(node.machine(TestEngine.environment()), Clock.systemUTC(), build)) {
            other.prepare(spec.build(), _ -> {}).join();

            assertThat(TestMachine.run(other, TestMachine.shell("cat /asked", spec))
                            .output())
                    .contains(" gh ", " maven ", "@anthropic-ai/claude-code@", "@openai/codex@1.2.3");
        }
        assertThat(build.run(TestEngine.environment(), lines::add)).startsWith("sha256:");
        assertThat(lines).anyMatch(line -> line.startsWith("Step 1/"));
    }

    @Test
    void shouldQuoteTheEndOfABuildThatFails() {
        String base = engine.imageWith("RUN ln -s /bin/ls /usr/local/bin/apt-get");
        var build = new ImageBuild(base, Machine.newSandboxName(), Map.of(), "none");

        assertThatThrownBy(() -> build.run(TestEngine.environment(), _ -> {}))
                .hasMessageContainingAll("could not be built", "cannot access 'update'", "--base");
        assertThatThrownBy(() -> build.run(Map.of("DOCKER_HOST", "unix://" + shared.resolve("none")), _ -> {}))
                .hasMessageContaining("No container engine answers");
    }

    @Test
    void shouldNameTheFixWhenNoEngineAnswers() throws IOException {
        Path dead = Files.createFile(shared.resolve("dead.sock"));
        for (Path socket : List.of(dead, shared.resolve("missing.sock"))) {
            try (var none =
                    new DockerBackend(node.machine(Map.of("DOCKER_HOST", "unix://" + socket)), Clock.systemUTC())) {
                BackendState state = none.probe();

                assertThat(state.getReady()).isFalse();
                assertThat(state.getDetail()).contains(socket.toString(), "set DOCKER_HOST");
            }
        }
    }
}
