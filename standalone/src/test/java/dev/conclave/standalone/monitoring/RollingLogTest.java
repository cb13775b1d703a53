package dev.conclave.standalone.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.slf4j.event.KeyValuePair;

class RollingLogTest {
    @ParameterizedTest
    @ValueSource(strings = {"home", "my home (old)"})
    void shouldKeepTheNewestLinesInFourPrivateFiles(String name, @TempDir Path folder) throws IOException {
        Path home = Files.createDirectory(folder.resolve(name));
        var logger = (Logger) LoggerFactory.getLogger(RollingLogTest.class);
        var log = new RollingLog(logger.getLoggerContext(), home.resolve("server.log"), 1);
        log.setEncoder(TextLines.encoder(logger.getLoggerContext()));
        log.start();

        for (int number = 1; number <= 6; number++) {
            var event = new LoggingEvent("", logger, Level.INFO, "A run has ended", null, null);
            event.setKeyValuePairs(List.of(new KeyValuePair("run", "r" + number), new KeyValuePair("cause", "a\nb")));
            log.doAppend(event);
        }
        log.stop();

        assertThat(home.resolve("server.log"))
                .content()
                .matches("[-0-9]{10}T[:.0-9]{12}Z INFO  RollingLogTest A run has ended: run=r6 cause=a b\n");
        assertThat(home.resolve("server.log.3")).content().contains("run=r3");
        assertThat(home.toFile().list()).hasSize(4);
        assertThat(Files.getPosixFilePermissions(home.resolve("server.log.1")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
}
