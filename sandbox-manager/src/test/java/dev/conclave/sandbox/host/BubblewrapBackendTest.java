package dev.conclave.sandbox.host;

import static dev.conclave.sandbox.backend.TestMachine.program;
import static dev.conclave.sandbox.backend.TestMachine.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.IsolationContract;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.OffLimits;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SearchPath;
import dev.conclave.sandbox.backend.SnapshotHost;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.schemas.BackendState;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class BubblewrapBackendTest extends IsolationContract {
    /** The usual folders, and the one that has bwrap if that is another. */
    static final String PATH = SearchPath.USUAL + ":"
            + SearchPath.of(System.getenv("PATH"))
                    .find("bwrap")
                    .map(Path::getParent)
                    .orElse(Path.of("/usr/bin"));

    @Override
    protected Backend newBackend(TestMachine on) throws IOException {
        return new BubblewrapBackend(on.machine(Map.of("PATH", PATH)));
    }

    @Override
    protected List<String> remains() throws IOException {
        return Stream.concat(
                        folders().stream(),
                        Toolchains.children(node.home().resolve("sandboxes/snapshots")).stream()
                                .map(Path::toString))
                .toList();
    }

    @Test
    void shouldOutliveTheThreadThatStartedIt() throws Exception {
        var sandbox = new CompletableFuture<Sandbox>();
        Thread.ofPlatform()
                .start(() -> {
                    sandbox.complete(start("touch $SHARED/ready; until [ -e $SHARED/go ]; do sleep 0.01; done"));
                    awaitFile("ready");
                })
                .join();

        Files.createFile(shared.resolve("go"));

        assertThat(sandbox.get().exit().join().code()).isZero();
    }

    @Test
    void shouldEndWithItsBackend() throws IOException {
        startTicking();

        backend.close();

        assertNoMoreTicks();
        assertThat(remains()).isEmpty();
    }

    @Test
    void shouldShowLittleOfEtcAndHaveNoWritableMemory() {
        String output = run("""
                ls -d /etc/{shadow,machine-id,hostname,resolv.conf,npmrc,pip.conf,gitconfig,apt,ssh,ssl/private} \\
                  /etc/maven/settings.xml /usr/local/etc/* /sys /run /var/lib 2>/dev/null
                awk '$3 == "tmpfs" && $4 ~ /^rw/ && $2 !~ "^/(dev/.|tmp|var/tmp|home|workspace|conclave)"' /proc/mounts
                cut -d: -f1 /etc/passwd
                """).output();

        assertThat(output.lines()).containsExactly("root", "agent");
    }

    @Test
    void shouldRunTheToolchainsOfAHomeAndShowNothingElseOfIt() throws IOException {
        Path home = node.shared("user");
        Path node22 = home.resolve(".nvm/versions/node/v22");
        link(node22.resolve("bin/npm"), program(node22.resolve("lib/node_modules/npm/cli.js"), "npm"));
        Path jdk = home.resolve(".sdkman/candidates/java/25");
        write(jdk.resolve("bin/java"), "#!/bin/sh\ncat " + jdk.resolve("conf/word"), "rwxr-xr-x");
        write(jdk.resolve("conf/word"), "java\n", "rw-r--r--");
        write(jdk.resolve("lib/modules"), "", "rw-r--r--");
        link(jdk.resolveSibling("current"), jdk);
        Path python = program(home.resolve(".pyenv/versions/3.13/bin/python"), "python");
        write(home.resolve(".pyenv/shims/python"), "#!/bin/sh\nexec " + python, "rwxr-xr-x");
        program(home.resolve(".cargo/bin/cargo"), "cargo");
        program(home.resolve(".cargo/bin/rustup"), "rustup");
        write(home.resolve(".rustup/settings.toml"), "rustup\n", "rw-r--r--");
        link(home.resolve(".local/bin/tool"), program(home.resolve(".local/share/tool/versions/1"), "tool"));
        link(home.resolve(".local/bin/java25"), jdk.resolveSibling("current/bin/java"));
        program(home.resolve("project/run"), "run");
        program(home.resolve("top"), "top");
        write(home.resolve("diary"), "private", "rwxrwxrwx");
        for (String secret : List.of(
                ".ssh/id",
                ".cargo/credentials.toml",
                ".local/share/keyrings/login",
                ".local/lib/notes",
                ".nvm/versions/node/v22/etc/npmrc",
                ".sdkman/etc/config",
                "project/.env")) {
            write(home.resolve(secret), "private", "rw-r--r--");
        }
        String path = Stream.of(
                        "",
                        "project",
                        ".nvm/versions/node/v22/bin",
                        ".sdkman/candidates/java/current/bin",
                        ".pyenv/shims",
                        ".cargo/bin",
                        ".local/bin")
                .map(folder -> home.resolve(folder) + ":")
                .collect(Collectors.joining());

        String output = runOn(
                node.machine(Map.of("HOME", home.toString(), "PATH", path + PATH)),
                "npm; $JAVA_HOME/bin/java; python; cargo; cat $RUSTUP_HOME/settings.toml; tool; java25; run; top; grep -rl private "
                        + home);

        assertThat(output.lines())
                .containsExactly("npm", "java", "python", "cargo", "rustup", "tool", "java", "run", "top");
    }

    @Test
    void shouldHideTheHomeAndTheSecretsInsideAFolderThatIsShown() throws IOException {
        Path bin = program(node.shared("tools").resolve("bin/tool"), "tool").getParent();
        var inside = new TestMachine(bin);
        Path secrets = write(bin.resolve("secrets.yaml"), "the admin's key", "rw-r--r--");
        Files.setPosixFilePermissions(inside.home(), PosixFilePermissions.fromString("rwxr-xr-x"));
        Machine usual = inside.machine(Map.of("PATH", bin + ":" + inside.home() + ":" + PATH));
        var machine = new Machine(
                usual.node(),
                usual.environment(),
                usual.server(),
                usual.runtime(),
                usual.sockets(),
                usual.scratch(),
                new OffLimits(List.of(inside.home(), secrets)));

        assertThat(runOn(machine, "tool; ls -A " + inside.home() + "; grep -rls admin " + bin))
                .isEqualTo("tool");
    }

    @Test
    void shouldGiveTheWorkerAnOpenPipeByWhichItKnowsThatItsServerLives() {
        assertThat(run("read -t 0.1; echo $? $CONCLAVE_ENDS_WITH_INPUT").output())
                .as("the read times out, and meets no end")
                .isEqualTo("142 true");
    }

    @Test
    void shouldGiveACopyOfKeptFilesWhereThereIsNoOverlay() {
        SnapshotHost.KeptFiles kept = keep("echo kept > file; ln -s /etc/passwd link");
        Path folder =
                Toolchains.children(node.home().resolve("sandboxes/snapshots")).getFirst();

        Sandbox copy = ((BubblewrapBackend) backend)
                .startOnCopy(folder, TestMachine.shell("echo more >> file; echo $(cat file; readlink link)", spec()));

        assertThat(exitOf(copy).output()).isEqualTo("kept more /etc/passwd");
        assertThat(folder.resolve("workspace/file")).hasContent("kept");
        copy.remove();
        kept.remove();
    }

    /** A folder of the lower layer can be renamed only with redirects, which git needs for 'git mv'. */
    @Test
    void shouldMountKeptFilesAsAnOverlayOnWhichRootsAgentsCanRenameFolders() throws IOException {
        assumeTrue(Account.ofServer().isRoot());
        SnapshotHost.KeptFiles kept = keep("git init -q; mkdir old; touch old/file; git add -A");

        Sandbox sandbox = kept.start(TestMachine.shell("git mv old new && stat -f -c %T new/file", spec()));

        assertThat(exitOf(sandbox).output()).isEqualTo("overlayfs");
        sandbox.remove();
        kept.remove();
    }

    @Test
    void shouldRunTheTestsOfARustProjectWithTheMachinesOwnRustup() throws IOException {
        Path home = Path.of(System.getProperty("user.home"));
        assumeTrue(Files.exists(home.resolve(".cargo/bin/rustup")), "This machine has no rustup");

        String output = runOn(
                node.machine(Map.of("HOME", home.toString(), "PATH", home.resolve(".cargo/bin") + ":" + PATH)),
                "cargo new -q --lib sums && cd sums && cargo test --lib");

        assertThat(output).contains("test result: ok. 1 passed");
    }

    @Test
    void shouldRunTheRealAgentClis() throws IOException {
        Machine machine = node.machine(Map.of("PATH", TestTools.nodeModules().resolve(".bin") + ":" + PATH));

        assertThat(runOn(machine, "claude --version; codex --version")).contains("Claude Code", "codex-cli");
    }

    @Test
    void shouldRefuseRootSinceItCouldInstallNothing() {
        assertThatThrownBy(() -> run("true", spec().setUser("root"))).hasMessageContaining("needs the docker backend");
    }

    @Test
    void shouldNameTheFixWhenItIsMissingOrForbidden() throws IOException {
        try (var missing = new BubblewrapBackend(node.machine(Map.of("PATH", shared.toString())))) {
            assertThat(missing.probe().getDetail()).contains("apt install bubblewrap");

            write(shared.resolve("bwrap"), "#!/bin/sh\necho bwrap: setting up uid map: denied; exit 1", "rwxr-xr-x");

            BackendState forbidden = missing.probe();
            assertThat(forbidden.getReady()).isFalse();
            assertThat(forbidden.getDetail()).contains("uid map: denied", "AppArmor");
        }
    }

    private String runOn(Machine machine, String script) {
        try (var other = new BubblewrapBackend(machine)) {
            return TestMachine.run(other, TestMachine.shell(script, TestMachine.spec("bubblewrap", "none")))
                    .output();
        }
    }

    private static void link(Path link, Path target) throws IOException {
        Files.createDirectories(link.getParent());
        Files.createSymbolicLink(link, link.getParent().relativize(target));
    }

    @Test
    void shouldRefuseUserNamespacesAndTheKernelsKeyring() {
        String output = run("""
                unshare --user true
                perl -e 'require "syscall.ph"; syscall(&SYS_keyctl, 0, -3, 0); print "keyctl: $!\\n"; syscall(425, 1, 0); print "io_uring: $!\\n"'
                grep Seccomp: /proc/self/status""").output();

        assertThat(output.lines())
                .containsExactly(
                        "unshare: unshare failed: Operation not permitted",
                        "keyctl: Operation not permitted",
                        "io_uring: Function not implemented",
                        "Seccomp:\t2");
    }
}
