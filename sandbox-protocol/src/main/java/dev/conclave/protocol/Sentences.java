package dev.conclave.protocol;

/** Words of the gateway that the worker looks for. They reach it through an agent's CLI or git, as text alone. */
public final class Sentences {
    /** Opens the refusal of a model call that the budget cannot pay for. */
    public static final String BUDGET_EXHAUSTED = "Run budget exhausted";

    /** In the refusal of a push that may succeed after a fetch. */
    public static final String FETCH_FIRST = "; run git fetch ";

    private Sentences() {}
}
