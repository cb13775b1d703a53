package dev.conclave.sandbox.backend;

import static dev.conclave.sandbox.backend.TestMachine.mount;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OffLimitsTest {
    private Path root;
    private OffLimits offLimits;

    @BeforeEach
    void layOut(@TempDir Path temp) throws IOException {
        root = temp.toRealPath();
        Files.createDirectories(root.resolve("home/blobs"));
        Files.createDirectories(root.resolve("home-data"));
        Files.createSymbolicLink(root.resolve("to-home"), root.resolve("home"));
        Files.createSymbolicLink(root.resolve("to-data"), root.resolve("home-data"));
        offLimits = new OffLimits(List.of(root.resolve("to-home"), root.resolve("no-secrets.yaml")));
    }

    @ParameterizedTest
    @CsvSource({
        "home, /a, is refused",
        "home/blobs, /a, is refused",
        "., /a, is refused",
        "to-home, /a, is refused",
        "home-data/../home, /a, is refused",
        "missing, /a, exists",
        "home-data, /, target",
        "home-data, a, target",
        "home-data, /a/../conclave/runtime, target"
    })
    void shouldRefuse(String source, String target, String reason) {
        assertThatThrownBy(() -> offLimits.checked(List.of(mount(root.resolve(source), target, true))))
                .isInstanceOf(SandboxException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void shouldResolveLinksAndPutOuterMountsFirst() {
        Path data = root.resolve("home-data");

        assertThat(offLimits.checked(List.of(mount(data, "/a/b", false), mount(root.resolve("to-data"), "/a/", true))))
                .containsExactly(mount(data, "/a", true), mount(data, "/a/b", false));
    }
}
