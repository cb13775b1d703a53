package dev.conclave.audit.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.tokens.Tokens;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** The public half of the {@link SigningKey}. */
public final class VerifyingKey {
    public static final String ALGORITHM = "Ed25519";

    private static final String LABEL = "PUBLIC KEY";

    private final PublicKey key;

    VerifyingKey(PublicKey key) {
        this.key = key;
    }

    /**
     * Reads what {@link #pem} writes.
     *
     * @throws IllegalArgumentException if the text holds no such key
     */
    public static VerifyingKey parse(String pem) {
        return parseAll(pem).getFirst();
    }

    /** The same, for a text with one key or more. */
    public static List<VerifyingKey> parseAll(String pem) {
        try {
            var keys = new ArrayList<VerifyingKey>();
            for (byte[] der : Pem.decode(LABEL, pem)) {
                keys.add(new VerifyingKey(
                        KeyFactory.getInstance(ALGORITHM).generatePublic(new X509EncodedKeySpec(der))));
            }
            return keys;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IllegalArgumentException("This is no Ed25519 public key in PEM form: " + e.getMessage(), e);
        }
    }

    public String pem() {
        return Pem.encode(LABEL, key.getEncoded());
    }

    /** The SHA-256 of its DER form. */
    public String fingerprint() {
        return Tokens.sha256(key.getEncoded());
    }

    public boolean accepts(SignedStatement signed) {
        try {
            Signature check = Signature.getInstance(ALGORITHM);
            check.initVerify(key);
            check.update(signed.text().getBytes(UTF_8));
            return check.verify(Base64.getDecoder().decode(signed.signature()));
        } catch (GeneralSecurityException | IllegalArgumentException malformed) {
            return false;
        }
    }
}
