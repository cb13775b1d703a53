package dev.conclave.standalone.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RotatingLogTest {
    @Test
    void shouldKeepTheNewestLinesInFourPrivateFiles(@TempDir Path home) throws IOException {
        var ownerOnly = PosixFilePermissions.fromString("rw-------");
        Path file = Files.createFile(home.resolve("server.log"), PosixFilePermissions.asFileAttribute(ownerOnly));

        try (var appending = new FileOutputStream(file.toFile(), true)) {
            var log = new RotatingLog(appending, file, 4);
            for (char line = 'a'; line <= 'k'; line++) {
                log.write((line + "\n").getBytes(UTF_8));
            }
        }

        assertThat(file).hasContent("k\n");
        assertThat(home.resolve("server.log.1")).hasContent("i\nj\n");
        assertThat(home.resolve("server.log.3")).hasContent("e\nf\n");
        assertThat(home.toFile().list()).hasSize(4);
        assertThat(Files.getPosixFilePermissions(home.resolve("server.log.1"))).isEqualTo(ownerOnly);
    }
}
