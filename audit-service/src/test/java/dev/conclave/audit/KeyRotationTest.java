package dev.conclave.audit;

import static dev.conclave.audit.Samples.finished;
import static dev.conclave.audit.Samples.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.audit.bundle.BundleVerifier;
import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.proof.VerifyingKey;
import dev.conclave.audit.rows.RowJson;
import dev.conclave.audit.store.EventWriter;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.service.Platform;
import dev.conclave.testing.TestPlatform;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

@Tag("server")
class KeyRotationTest {
    private TestPlatform platform;
    private RunningAudit audit;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws Exception {
        platform = TestPlatform.create("");
        audit = RunningAudit.start(platform.platform());
    }

    @AfterEach
    void stop() throws Exception {
        audit.close();
        platform.close();
    }

    @Test
    void shouldVerifyTheWholeTrailAndEveryBundleAfterTwoRotations() throws Exception {
        audit.store(message("early", "one"), finished("early"), message("long", "one"));
        VerifyingKey first = audit.key();
        Path oldBundle = audit.bundleOf("early", folder.resolve("old.zip"));

        rotate();
        audit.store(message("long", "two"));
        JsonNode keys = rotate();
        audit.store(finished("long"));
        audit.close();
        audit = RunningAudit.start(platform.platform());

        assertThat(audit.json("/audit/verify").get("problems")).isEmpty();
        assertThat(keys.at("/retired/1/fingerprint").asString()).isEqualTo(first.fingerprint());
        assertThat(audit.rows("run_id=_system").getLast().get("control").toString())
                .contains("rotate_key", "ada", audit.key().fingerprint());
        Path newBundle = audit.bundleOf("long", folder.resolve("new.zip"));
        assertThat(BundleVerifier.verify(newBundle, audit.key()).problems()).isEmpty();
        assertThat(BundleVerifier.verify(newBundle, first).ok()).isFalse();
        assertThat(BundleVerifier.verify(oldBundle, audit.key(), first).problems())
                .isEmpty();
    }

    @Test
    void shouldNotLetARetiredKeyAddRowsOrUndoItsRetirement() throws Exception {
        audit.store(message("run", "one"));
        Path stolen = Files.copy(keyFile(platform.platform()), folder.resolve("stolen.key"));
        String oldKey = audit.key().pem();
        rotate();
        String newKey = audit.key().pem();

        audit.jdbc().sql("update trail set public_key = ?").param(oldKey).update();
        assertThat(audit.json("/audit/verify").get("problems").toString()).contains("rolled_back");

        new EventWriter(audit.context().getBean(Database.class), new Keyring(stolen, audit.jdbc()))
                .append(List.of(message("run", "forged")));
        audit.jdbc().sql("update trail set public_key = ?").param(newKey).update();
        assertThat(audit.firstProblem("?run_id=run")).isEqualTo("altered_row run 2");
    }

    @Test
    void shouldTakeTheOperatorsKeyAndHaveOtherInstancesFollow() throws Exception {
        Platform one = platform.platform();
        Platform two = RunningAudit.node(
                one, "two", Home.open(folder.resolve("two")), one.database().get());
        Files.copy(keyFile(one), keyFile(two));
        try (RunningAudit other = RunningAudit.start(two)) {
            SigningKey chosen = SigningKey.readOrCreate(folder.resolve("chosen.key"));
            String both = Files.readString(folder.resolve("chosen.key")) + Files.readString(keyFile(one));
            Files.writeString(keyFile(one), both);

            rotate();

            assertThat(audit.key().pem()).isEqualTo(chosen.verifyingKey().pem());
            assertThatThrownBy(() -> other.store(message("run", "one"))).hasMessageContaining("Copy the key file");
            Files.writeString(keyFile(two), both);
            other.store(message("run", "one"));
            assertThat(other.json("/audit/verify").get("problems")).isEmpty();
        }
    }

    private JsonNode rotate() {
        HttpResponse<String> reply = audit.post("/api/v1/audit/rotate-key?actor=ada", "");
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return RowJson.parse(reply.body());
    }

    private static Path keyFile(Platform of) {
        return of.home().root().resolve("audit.key");
    }
}
