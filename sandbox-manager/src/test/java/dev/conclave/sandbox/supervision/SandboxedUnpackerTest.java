package dev.conclave.sandbox.supervision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.sandbox.host.BubblewrapBackend;
import dev.conclave.schemas.SandboxSpec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On bubblewrap, with a script in the worker's place. */
@Tag("server")
class SandboxedUnpackerTest {
    private static final int LARGE = 5 << 20;

    private TestMachine node;
    private BubblewrapBackend backend;
    private BlobStore blobs;

    @BeforeEach
    void open(@TempDir Path temp) throws IOException {
        node = new TestMachine(temp);
        backend = new BubblewrapBackend(node.machine(Map.of("PATH", "/usr/local/bin:/usr/bin:/bin")));
        blobs = new BlobStore(temp.resolve("blobs"));
    }

    @AfterEach
    void close() {
        backend.close();
    }

    @Test
    void shouldKeepWhatTheWorkerMadeOfALargeSnapshotWithoutTheProfilesMounts() throws Exception {
        String script = "test -s $CONCLAVE_STATE/$5 && test ! -e /data && echo unpacked > /workspace/file";
        SnapshotCache.Unpacked unpacked = unpack(script, LARGE).orElseThrow();

        Sandbox copy = unpacked.files().start(TestMachine.shell("cat file", spec()));

        assertThat(copy.exit().join().output()).isEqualTo("unpacked");
        assertThat(unpacked.bytes()).isPositive();
    }

    @Test
    void shouldKeepNothingThatIsSmallBrokenOrPastTheLimit() throws Exception {
        assertThat(unpack("true", 1000)).isEmpty();
        assertThatThrownBy(() -> unpack("echo no tar; exit 1", LARGE)).hasMessageContaining("no tar");
        assertThatThrownBy(() -> unpack("head -c 2M /dev/zero > /workspace/file", LARGE))
                .hasMessageContaining("limits.workspace_bytes");

        assertThat(node.home().resolve("sandboxes/bubblewrap")).isEmptyDirectory();
        assertThat(node.home().resolve("sandboxes/snapshots")).doesNotExist();
    }

    private Optional<SnapshotCache.Unpacked> unpack(String worker, int contentBytes) throws Exception {
        Path java = TestMachine.write(node.home().resolve("runtime/bin/java"), "#!/bin/sh\n" + worker, "rwxr-xr-x");
        Files.setPosixFilePermissions(java.getParent(), PosixFilePermissions.fromString("rwxr-xr-x"));
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry("workspace"));
            zip.write(new byte[contentBytes]);
        }
        return new SandboxedUnpacker(blobs, 1 << 20)
                .unpack(
                        backend,
                        spec().build(),
                        List.of(blobs.put(bytes.toByteArray()).sha256()));
    }

    private SandboxSpec.Builder spec() throws IOException {
        return TestMachine.spec("bubblewrap", "none")
                .setMounts(List.of(TestMachine.mount(node.shared("data"), "/data", false)));
    }
}
