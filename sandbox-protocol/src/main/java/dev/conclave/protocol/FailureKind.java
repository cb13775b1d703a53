package dev.conclave.protocol;

import java.util.Locale;

/** Why an agent failed. */
public enum FailureKind {
    EXIT_CODE,
    NO_RESULT,
    BAD_OUTPUT,
    OUT_OF_MEMORY,
    MAX_TURNS,
    BUDGET,
    MODEL_ERROR,
    SANDBOX,
    TIMEOUT,
    LOST,
    REVOKED;

    /** The name in frames, events and metrics. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The others are the platform's to report: an agent that could claim to be lost would earn another attempt. */
    public boolean mayComeFromWorker() {
        return this != TIMEOUT && this != LOST && this != REVOKED;
    }

    /** The kind of a failed model call, told from the words that the gateway uses for a spent budget. */
    public static FailureKind ofModelError(String reply) {
        return reply.contains(Sentences.BUDGET_EXHAUSTED) ? BUDGET : MODEL_ERROR;
    }
}
