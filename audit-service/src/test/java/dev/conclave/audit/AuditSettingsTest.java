package dev.conclave.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.InvalidDocumentException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuditSettingsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                    | http://127.0.0.1:99
            {bind: "::1"}                                         | http://[0:0:0:0:0:0:0:1]:99
            {bind: 0.0.0.0, url: "http://audit.example.test:1/"}  | http://audit.example.test:1
            """)
    void shouldAnnounceWhereItCanBeReached(String section, String url) throws IOException {
        assertThat(read(section).announcedUrl(99)).isEqualTo(url);
    }

    @Test
    void shouldKeepEverythingByDefault() throws IOException {
        assertThat(read("{}").retention()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {bind: 0.0.0.0}        | audit.url
            {bind: nowhere}        | must be an IP address
            {url: audit}           | must be a URL
            {port: 70000}          | audit.port
            {key_file: absent.pem} | absent.pem does not exist
            {retention_days: 0}    | audit.retention_days
            {model_bodies: some}   | model_bodies
            """)
    void shouldRefuse(String section, String message) {
        assertThatThrownBy(() -> read(section))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContaining(message);
    }

    private AuditSettings read(String section) throws IOException {
        Path file = Files.writeString(folder.resolve("conclave.yaml"), "audit: " + section);
        return AuditApplication.SERVICE.settings(Configuration.load(file, Map.of()));
    }
}
