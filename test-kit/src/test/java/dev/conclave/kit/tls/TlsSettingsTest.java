package dev.conclave.kit.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.config.Configuration;
import dev.conclave.testing.TestCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsSettingsTest {
    @TempDir
    static Path folder;

    @BeforeAll
    static void makeCertificates() throws IOException {
        TestCertificate.selfSigned(folder, "ca").issue(folder, "a");
        Files.writeString(
                folder.resolve("both.pem"),
                Files.readString(folder.resolve("ca.key")) + Files.readString(folder.resolve("ca.crt")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            certificate_file: a.crt, key_file: a.key                             | tls.host
            host: a, certificate_file: a.crt                                     | tls.key_file
            host: a, certificate_file: none.crt, key_file: a.key                 | none.crt cannot be read as PEM certificates
            host: a, certificate_file: a.key, key_file: a.key                    | a.key cannot be read as PEM certificates
            host: a, certificate_file: a.crt, key_file: a.crt                    | a.crt cannot be read as a PEM private key
            host: a, certificate_file: a.crt, key_file: ca.key                   | is not the key of the first certificate
            host: a, certificate_file: a.crt, key_file: a.key, ca_file: no.crt   | no.crt cannot be read
            host: a, certificate_file: a.crt, key_file: a.key, bridge_port: 7072 | is also the bridge_port
            host: a, certificate_file: a.crt, key_file: a.key, address: 0.0.0.0  | public IPv4 address
            host: a, certificate_file: a.crt, key_file: a.key, bind: a           | must be an address
            """)
    void shouldNameWhatIsWrong(String keys, String fault) throws IOException {
        Configuration configuration = configuration(keys);

        assertThatThrownBy(() -> configuration.read(Set.of("tls"), root -> {
                    TlsSettings.check(root);
                    return true;
                }))
                .hasMessageContaining(fault);
    }

    @Test
    void shouldHaveWorkersTrustTheNamedAuthorityElseASelfSignedCertificateAndNeverGiveThemAKey() throws IOException {
        String authority = Files.readString(folder.resolve("ca.crt")).replaceAll("\\s", "");

        assertThat(trusted("certificate_file: a.crt, key_file: a.key")).isEmpty();
        assertThat(trusted("certificate_file: a.crt, key_file: a.key, ca_file: both.pem"))
                .contains(authority);
        assertThat(trusted("certificate_file: both.pem, key_file: both.pem")).contains(authority);
    }

    private static Optional<String> trusted(String keys) throws IOException {
        return Certificates.trustedFor(
                        TlsSettings.of(configuration("host: a, " + keys)).orElseThrow())
                .map(pem -> pem.replaceAll("\\s", ""));
    }

    private static Configuration configuration(String keys) throws IOException {
        return Configuration.load(Files.writeString(folder.resolve("conclave.yaml"), "tls: {" + keys + "}"), Map.of());
    }
}
