package dev.conclave.worker.agent;

/** The failures that a worker can tell. Time-outs, lost managers and revocations are the platform's to report. */
public enum FailureKind {
    EXIT_CODE,
    NO_RESULT,
    BAD_OUTPUT,
    OUT_OF_MEMORY,
    MAX_TURNS,
    BUDGET,
    MODEL_ERROR,
    SANDBOX;

    /** The kind of a failed model call, told from the words that the gateway uses for a spent budget. */
    public static FailureKind ofModelError(String reply) {
        return reply.contains("Run budget exhausted") ? BUDGET : MODEL_ERROR;
    }
}
