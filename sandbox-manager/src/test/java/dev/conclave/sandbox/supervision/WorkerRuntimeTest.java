package dev.conclave.sandbox.supervision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.sandbox.backend.TestMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkerRuntimeTest {
    @Test
    void shouldKeepEachBuildApartUntilNoSandboxUsesIt(@TempDir Path built, @TempDir Path copies) throws IOException {
        Files.writeString(built.resolve("id"), "1");
        Path jar = TestMachine.write(built.resolve("app/worker.jar"), "old", "rw-------");
        Files.setLastModifiedTime(jar, FileTime.fromMillis(1000));
        Path old = WorkerRuntime.install(built, copies).folder().resolve("app/worker.jar");

        Files.writeString(jar, "new");
        Files.writeString(built.resolve("id"), "2");
        WorkerRuntime next = WorkerRuntime.install(built, copies);

        assertThat(old).hasContent("old");
        assertThat(Files.getLastModifiedTime(old).toMillis()).isEqualTo(1000);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(old)))
                .isEqualTo("rw-r--r--");
        next.removeOthers();
        assertThat(old).doesNotExist();
        assertThat(next.folder().resolve("app/worker.jar")).hasContent("new");
    }

    @Test
    void shouldNameTheFixForARuntimeThatWasNotBuilt(@TempDir Path empty) {
        assertThatThrownBy(() -> WorkerRuntime.install(empty, empty)).hasMessageContaining("make build");
    }
}
