package dev.conclave.audit.proof;

import dev.conclave.kit.tokens.Tokens;

/**
 * One place in the hash chain of a run.
 *
 * @param seq the number of the row, or 0 before the first
 * @param hash the SHA-256 of the hash before it, a line feed and the JSON text of the row
 */
public record ChainLink(long seq, String hash) {
    public static final ChainLink START = new ChainLink(0, "0".repeat(64));

    /** The link of the row that follows this one. */
    public ChainLink next(String json) {
        return new ChainLink(seq + 1, Tokens.sha256(hash + "\n" + json));
    }
}
