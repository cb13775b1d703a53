package dev.conclave.sandbox.backend;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a backend that isolates must keep from its sandboxes. */
public abstract class IsolationContract extends BackendContract {
    @Test
    void shouldHaveOnlyLoopbackAndNoWayToTheServersPorts() throws IOException {
        try (var api = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            String output =
                    run("""
                    tail -n +3 /proc/net/dev | cut -d: -f1 | tr -d ' '
                    curl -s -m 5 http://localhost:PORT/; echo "curl: $?"
                    getent hosts "$(cat /proc/sys/kernel/hostname)" >/dev/null && echo knows its name
                    """.replace("PORT", String.valueOf(api.getLocalPort()))).output();

            assertThat(output.lines()).containsExactly("lo", "curl: 7", "knows its name");
        }
    }

    @Test
    void shouldRunAsAUserWithNoCapabilityAndNoWayToGainOne() {
        String output = run("""
                grep -E '^(Cap|NoNewPrivs)' /proc/self/status | tr -d '\\t'
                id -un; pwd
                for place in /usr /etc /conclave/runtime /conclave/sockets; do
                  touch $place/x 2>/dev/null && echo wrote to $place
                done
                cat /etc/shadow 2>/dev/null
                """).output();

        assertThat(output.lines())
                .containsExactly(
                        "CapInh:0000000000000000",
                        "CapPrm:0000000000000000",
                        "CapEff:0000000000000000",
                        "CapBnd:0000000000000000",
                        "CapAmb:0000000000000000",
                        "NoNewPrivs:1",
                        "agent",
                        "/workspace");
    }

    @Test
    void shouldSeeNothingOfTheHostsHomesItsSocketsOrAnotherSandbox() {
        start("touch /workspace/theirs /tmp/theirs $HOME/theirs /dev/shm/theirs $SHARED/ready; exec sleep 654");
        awaitFile("ready");

        String output = run("""
                find / -path /proc -prune -o -path /sys -prune -o -path /usr -prune -o \\
                  '(' -name theirs -o -name admin.token -o -type s ')' -print 2>/dev/null
                ls -A /home /root 2>/dev/null | grep -v ':$' | grep .
                pgrep -x sleep
                cat /proc/[0-9]*/environ 2>/dev/null | grep -ac SERVER_SECRET
                """).output();

        assertThat(output.lines()).containsExactly("agent", "0");
    }

    @Test
    void shouldHaveRoomForAHundredMegabytesOfSharedMemory() {
        Sandbox.Exit exit = run("head -c 100M /dev/zero > /dev/shm/large");

        assertThat(exit.code()).as(exit.output()).isZero();
    }

    @Test
    void shouldGiveEachSandboxItsOwnCopyOfKeptFiles() throws IOException {
        SnapshotHost.KeptFiles kept = keep("""
                cp $CONCLAVE_STATE/given file; mkdir folder; touch folder/inner gone; echo tool > ~/tool; echo t > /tmp/t""");
        try {
            Sandbox vandal = kept.start(TestMachine.shell("""
                    set -e; echo changed >> file; chmod 0 ~/tool; rm gone /tmp/t; mv folder moved; touch new
                    touch SHARED/done; exec sleep 654""".replace("SHARED", shared.toString()), spec()));
            awaitFile("done");
            backend.sweep();
            Sandbox other = kept.start(TestMachine.shell("echo $(cat file ~/tool /tmp/t) $(ls . folder)", spec()));
            String seen = exitOf(other).output();
            other.remove();
            vandal.remove();

            assertThat(seen).isEqualTo("given tool t .: file folder gone folder: inner");
        } finally {
            kept.remove();
        }
        assertThat(remains()).isEmpty();
    }

    @Test
    void shouldSweepAwayTheFilesThatAnEarlierManagerKept() throws IOException {
        keep("touch file");
        assertThat(remains()).hasSize(1);

        try (Backend next = newBackend(node)) {
            next.sweep();
        }

        assertThat(remains()).isEmpty();
    }

    protected SnapshotHost.KeptFiles keep(String script) {
        var host = (SnapshotHost) backend;
        Sandbox first = host.startWith(
                TestMachine.shell("set -e; " + script, spec().setMounts(List.of())),
                List.of(new SnapshotHost.GivenFile(
                        "given", 6, () -> new ByteArrayInputStream("given\n".getBytes(UTF_8)))));
        try {
            assertThat(exitOf(first)).isEqualTo(new Sandbox.Exit(0, false, ""));
            return host.keep(first);
        } finally {
            first.remove();
        }
    }

    @Test
    void shouldLetTheAgentCommitInItsWorkspace() {
        Sandbox.Exit exit =
                run("git init -q && echo a > a && git add a && git -c user.name=A -c user.email=a@b commit -qm a");

        assertThat(exit.code()).as(exit.output()).isZero();
    }
}
