package dev.conclave.protocol;

/** Names to which the worker gives a meaning of its own. */
public final class WorkerNames {
    /** The artifact with an agent's conversation, in its driver's own form. */
    public static final String TRANSCRIPT = "conclave-transcript.zip";

    /** A command that the worker answers itself, with the changes that the agent has made so far. */
    public static final String DIFF_COMMAND = "conclave-diff";

    private WorkerNames() {}
}
