package dev.conclave.sandbox.docker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.dockerjava.api.model.Mount;
import com.github.dockerjava.api.model.MountType;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.docker.OwnContainer.Held;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnContainerTest {
    private static final List<Held> OWN = List.of(
            new Held(Path.of("/state"), MountType.VOLUME, "home", true),
            new Held(Path.of("/state/sockets"), MountType.VOLUME, "sockets", true),
            new Held(Path.of("/data"), MountType.BIND, "/srv/datasets", false));

    @ParameterizedTest
    @CsvSource({
        "/state/sockets, true, VOLUME, sockets",
        "/state/sockets, false, VOLUME, sockets",
        "/data, true, BIND, /srv/datasets",
        "/data/2026/q1, true, BIND, /srv/datasets/2026/q1"
    })
    void shouldNameASourceAsTheEngineKnowsIt(String path, boolean readOnly, MountType type, String source) {
        assertThat(OwnContainer.translated(mount(MountType.BIND, path, readOnly), OWN))
                .isEqualTo(mount(type, source, readOnly));
    }

    @ParameterizedTest
    @CsvSource({
        "/etc, true, is not mounted into it",
        "/database, true, is not mounted into it",
        "/state/files, true, only a part of the volume home",
        "/data, false, has it read-only"
    })
    void shouldRefuseWhatWouldBeSomethingElseOnTheHost(String path, boolean readOnly, String reason) {
        assertThatThrownBy(() -> OwnContainer.translated(mount(MountType.BIND, path, readOnly), OWN))
                .isInstanceOf(SandboxException.class)
                .hasMessageContainingAll(path, reason);
    }

    private static Mount mount(MountType type, String source, boolean readOnly) {
        return new Mount().withType(type).withSource(source).withTarget("/in").withReadOnly(readOnly);
    }
}
