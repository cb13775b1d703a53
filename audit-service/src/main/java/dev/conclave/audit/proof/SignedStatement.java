package dev.conclave.audit.proof;

import dev.conclave.kit.tokens.Tokens;

/**
 * A statement of the audit service.
 *
 * @param text a JSON object, whose {@code format} says what it states
 * @param signature Ed25519 over the text in UTF-8, in Base64
 */
public record SignedStatement(String text, String signature) {
    /** What a later statement refers to this one by. */
    public String digest() {
        return Tokens.sha256(text + "\n" + signature);
    }
}
