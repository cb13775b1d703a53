package dev.conclave.runapi.profiles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.document.Document;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxKeysTest {
    @Test
    void shouldReadTheRuntimeAndTheSharedMemory() {
        assertThat(read("backend: docker, runtime: runsc, shm_mb: 512")
                        .byName()
                        .get("p")
                        .sandbox())
                .extracting("runtime", "shmMb")
                .containsExactly("runsc", 512);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            runtime: runsc                    | needs backend: docker
            backend: docker, runtime: ../runc | is not a runtime
            shm_mb: 1g                        | must be a whole number
            """)
    void shouldRefuseWhatNoSandboxCouldBeGiven(String keys, String fault) {
        assertThatThrownBy(() -> read(keys)).hasMessageContaining(fault);
    }

    private static Profiles read(String keys) {
        return Document.parse("p: {sandbox: {" + keys + "}}", "profiles", 8)
                .read(root -> Profiles.read(root, List.of(), List.of(), List.of()));
    }
}
