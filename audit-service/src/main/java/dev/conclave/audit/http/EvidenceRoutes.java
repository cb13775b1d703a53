package dev.conclave.audit.http;

import dev.conclave.audit.evidence.BundleWriter;
import dev.conclave.audit.evidence.KeyRotator;
import dev.conclave.audit.evidence.TrailVerifier;
import dev.conclave.audit.keys.KeyHistory;
import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.proof.VerificationResult;
import dev.conclave.audit.proof.VerifyingKey;
import dev.conclave.audit.query.QueryParameters;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The routes of the tamper evidence. */
@RestController
@RequestMapping("/api/v1/audit")
class EvidenceRoutes {
    record PublicKey(String algorithm, String publicKey, String fingerprint, List<RetiredKey> retired) {}

    record RetiredKey(String publicKey, String fingerprint, String retiredAt) {}

    private final TrailVerifier verifier;
    private final BundleWriter bundles;
    private final Keyring keys;
    private final KeyRotator rotator;

    EvidenceRoutes(TrailVerifier verifier, BundleWriter bundles, Keyring keys, KeyRotator rotator) {
        this.verifier = verifier;
        this.bundles = bundles;
        this.keys = keys;
        this.rotator = rotator;
    }

    /** Answers 200 whatever it finds, since the verification itself has worked. */
    @GetMapping("/verify")
    void verify(@RequestParam MultiValueMap<String, String> query, HttpServletResponse response) throws IOException {
        VerificationResult verdict = QueryParameters.read(query, QueryParameters::runId)
                .map(runId -> verifier.verifyRun(runId).orElseThrow(() -> unknown(runId)))
                .orElseGet(verifier::verifyAll);
        ResponseWriter.json(response, verdict);
    }

    @GetMapping("/key")
    void key(@RequestParam MultiValueMap<String, String> query, HttpServletResponse response) throws IOException {
        var _ = QueryParameters.read(query, Function.identity());
        ResponseWriter.json(response, publicKey());
    }

    @PostMapping("/rotate-key")
    void rotateKey(@RequestParam String actor, HttpServletResponse response) throws IOException {
        try {
            rotator.rotate(actor);
        } catch (UncheckedIOException e) {
            throw new ResponseStatusException(
                    HttpStatus.CONFLICT,
                    "The audit service cannot use its key file (" + e.getCause() + "). Put a key from 'openssl genpkey"
                            + " -algorithm ed25519' before the others in that file, and rotate again.",
                    e);
        }
        ResponseWriter.json(response, publicKey());
    }

    @GetMapping(path = "/export", params = "format=bundle")
    void bundle(@RequestParam MultiValueMap<String, String> query, HttpServletResponse response) throws IOException {
        String runId = QueryParameters.read(query, given -> {
            var _ = given.oneOf("format", List.of("bundle"));
            if (!query.containsKey("run_id")) {
                given.fault("run_id", "is required, since a bundle holds one run");
            }
            return given.runId().orElse("");
        });
        BundleWriter.Contents contents = bundles.prepare(runId).orElseThrow(() -> unknown(runId));
        response.setContentType("application/zip");
        response.setHeader(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"" + runId + ".audit.zip\"");
        bundles.write(contents, response.getOutputStream());
    }

    private PublicKey publicKey() {
        KeyHistory history = keys.history();
        VerifyingKey key = history.current().verifyingKey();
        List<RetiredKey> retired = history.retired().reversed().stream()
                .map(old -> new RetiredKey(
                        old.rotation().retiredKey(),
                        old.key().verifyingKey().fingerprint(),
                        old.rotation().time()))
                .toList();
        return new PublicKey(VerifyingKey.ALGORITHM, key.pem(), key.fingerprint(), retired);
    }

    private static ResponseStatusException unknown(String runId) {
        return new ResponseStatusException(HttpStatus.NOT_FOUND, "The audit trail has no run " + runId + ".");
    }
}
