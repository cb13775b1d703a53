package dev.conclave.sandbox.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.config.Home;
import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SnapshotHost;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.schemas.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** Bubblewrap under a server in another process: one of a plain user, which can also be killed. */
class OtherServerTest {
    private static final String AGENT = """
            git init -q && git -c user.name=A -c user.email=a@b commit -q --allow-empty -m a
            mkdir -p locked/in && chmod 0 locked/in locked
            echo "$(id -un) $(grep -c 'Cap.*[1-9a-f]$' /proc/self/status) $(git log --format=%s)"
            """;

    /** Runs some sandboxes to their end, says what is left of them, and then starts one that ticks. */
    static final class Server {
        private Server() {}

        public static void main(String[] arguments) throws IOException {
            var node = new TestMachine(Path.of(arguments[0]));
            Machine machine = node.machine(Map.of("PATH", arguments[1]));
            var backend = new BubblewrapBackend(machine);
            SandboxSpec.Builder spec = TestMachine.spec("bubblewrap", "none")
                    .setMounts(List.of(TestMachine.mount(node.shared("out"), "/out", false)));
            System.out.println(
                    TestMachine.run(backend, TestMachine.shell(AGENT, spec)).output());
            Sandbox first = backend.startWith(TestMachine.shell("echo kept > file", spec), List.of());
            first.exit().join();
            SnapshotHost.KeptFiles kept = backend.keep(first);
            first.remove();
            for (int i = 0; i < 2; i++) {
                Sandbox copy = kept.start(TestMachine.shell("echo more >> file; echo $(cat file)\n" + AGENT, spec));
                System.out.println(copy.exit().join().output());
                copy.remove();
            }
            System.out.println(Toolchains.children(machine.scratch().resolve("bubblewrap")));
            backend.start(TestMachine.shell("while true; do echo >> /out/ticks; sleep 0.01; done", spec))
                    .exit()
                    .join();
        }
    }

    @Test
    void shouldWorkForAPlainUserAndDieWithItsServer(@TempDir Path temp) throws Exception {
        Files.setPosixFilePermissions(temp, PosixFilePermissions.fromString("rwxrwxrwx"));
        var command = new ArrayList<String>();
        if (Account.ofServer().isRoot()) {
            command.addAll(List.of("setpriv", "--reuid=1234", "--regid=1234", "--clear-groups"));
        }
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:-UsePerfData",
                "-cp",
                readableClassPath(temp),
                Server.class.getName(),
                temp.toString(),
                BubblewrapBackendTest.PATH));
        Path output = temp.resolve("output");
        Process server = new ProcessBuilder(command)
                .directory(temp.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        Path ticks = temp.resolve("out/ticks");
        try {
            TestMachine.soon().until(() -> Files.exists(ticks) || !server.isAlive());
            assertThat(Files.readAllLines(output))
                    .endsWith("agent 0 a", "kept more", "agent 0 a", "kept more", "agent 0 a", "[]");
            List<ProcessHandle> sandbox = server.descendants().toList();

            server.destroyForcibly();

            assertThat(sandbox).isNotEmpty();
            TestMachine.soon()
                    .until(() -> ProcessTable.read().entries().stream()
                            .filter(ProcessTable.Entry::isAlive)
                            .noneMatch(entry -> sandbox.stream().anyMatch(process -> process.pid() == entry.pid())));
        } finally {
            server.destroyForcibly();
        }
    }

    /** The real one may lie in root's home. */
    private static String readableClassPath(Path temp) throws Exception {
        var copies = new ArrayList<String>();
        for (String type : List.of(
                Server.class.getName(),
                Machine.class.getName(),
                Home.class.getName(),
                SandboxSpec.class.getName(),
                Schema.class.getName(),
                "dev.conclave.protocol.WorkerVariables",
                "org.slf4j.Logger",
                "com.fasterxml.jackson.core.JsonParser",
                "com.fasterxml.jackson.databind.JsonNode",
                "com.fasterxml.jackson.annotation.JsonView")) {
            Path source = Path.of(Class.forName(type)
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            Path copy = temp.resolve("code-" + copies.size());
            FileSystemUtils.copyRecursively(source, copy);
            copies.add(copy.toString());
        }
        return String.join(":", copies);
    }
}
