package dev.conclave.worker.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryKillsTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource({
        "0::/, memory.events",
        "0::/user.slice/a, user.slice/a/memory.events",
        "4:memory:/docker/abc, memory/memory.oom_control",
        "4:memory:/jobs/a, memory/jobs/a/memory.oom_control"
    })
    void shouldSeeOnlyKillsSinceItsStart(String membership, String counter) throws IOException {
        write("proc/self/cgroup", "3:cpu:/\n" + membership + "\n");
        write("sys/fs/cgroup/" + counter, "oom_kill_disable 0\noom_kill 2\n");
        MemoryKills kills = MemoryKills.fromNow(root);
        assertThat(kills.haveHappened()).isFalse();

        write("sys/fs/cgroup/" + counter, "oom_kill_disable 0\noom_kill 3\n");

        assertThat(kills.haveHappened()).isTrue();
    }

    @Test
    void shouldSeeNoneWithoutControlGroups() {
        assertThat(MemoryKills.fromNow(root).haveHappened()).isFalse();
    }

    private void write(String name, String content) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), content);
    }
}
