package dev.conclave.audit.proof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SigningKeyTest {
    @TempDir
    Path folder;

    @Test
    void shouldDeriveThePublicHalfOfAKeyThatWasMadeElsewhere() throws Exception {
        KeyPair pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
        String pem = Pem.encode("PRIVATE KEY", pair.getPrivate().getEncoded()).replace("\n", "\r\n");

        SigningKey key = SigningKey.readAll(Files.writeString(folder.resolve("key.pem"), pem))
                .getFirst();

        assertThat(key.verifyingKey().fingerprint())
                .isEqualTo(Tokens.sha256(pair.getPublic().getEncoded()));
        assertThat(new VerifyingKey(pair.getPublic()).accepts(key.sign("text"))).isTrue();
    }

    @Test
    void shouldKeepANewKeyPrivateAndUseItAgain() throws IOException {
        Path file = folder.resolve("audit.key");

        String seal = SigningKey.readOrCreate(file).seal("row");

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(SigningKey.readOrCreate(file).seal("row")).isEqualTo(seal);
        assertThat(SigningKey.readOrCreate(folder.resolve("other.key")).seal("row"))
                .isNotEqualTo(seal);
    }

    @Test
    void shouldNeverReplaceAKeyThatItCannotRead() throws IOException {
        Path file = Files.writeString(folder.resolve("audit.key"), "damaged");

        assertThatThrownBy(() -> SigningKey.readOrCreate(file))
                .hasMessageContaining("audit.key is no Ed25519 private key");
        assertThatThrownBy(() -> VerifyingKey.parse("damaged")).hasMessageContaining("BEGIN PUBLIC KEY");
        assertThat(file).hasContent("damaged");
    }
}
