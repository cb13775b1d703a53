package dev.conclave.protocol;

/** Which of a request's two events this is: the one before the gateway acts, or the one after. */
public final class RecordPhase {
    public static final String DECISION = "decision";
    public static final String OUTCOME = "outcome";

    private RecordPhase() {}
}
