package dev.conclave.audit.proof;

import dev.conclave.kit.tokens.Tokens;

/**
 * What a checkpoint says of one run.
 *
 * @param kind {@link #HEAD} or {@link #REMOVED}
 */
public record RunMark(String runId, String kind, ChainLink link) {
    /** The run's chain had come as far as the link. */
    public static final String HEAD = "head";

    /** Retention or an erasure removed the run's rows up to the link and including it. */
    public static final String REMOVED = "removed";

    /** How a checkpoint lists it: so that only those who have the run can tell which run it is. */
    public String digest() {
        return Tokens.sha256(runId + "\n" + kind + "\n" + link.seq() + "\n" + link.hash());
    }
}
