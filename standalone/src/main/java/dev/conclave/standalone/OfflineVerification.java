package dev.conclave.standalone;

import dev.conclave.audit.bundle.BundleVerifier;
import dev.conclave.audit.proof.VerifyingKey;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.client.JsonObject;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gives {@code audit verify} the audit service's verifier of bundles. */
final class OfflineVerification {
    private OfflineVerification() {}

    static JsonObject verify(Path bundle, Path publicKey) throws IOException {
        return JsonObject.parse(Json.MAPPER.writeValueAsString(BundleVerifier.verify(bundle, keysIn(publicKey))));
    }

    private static VerifyingKey[] keysIn(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return VerifyingKey.parseAll(TextDecoder.decode(in.readNBytes(64 * 1024), file.toString()))
                    .toArray(VerifyingKey[]::new);
        } catch (IllegalArgumentException | InvalidDocumentException e) {
            throw new CommandFailure(
                    CommandFailure.INVALID, file + " holds no public key. Get it with: conclave audit key > FILE");
        }
    }
}
