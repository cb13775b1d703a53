package dev.conclave.gateway.budget;

/** What the budgets say to a call, once it has waited for as long as it may. A reason is for the agent to read. */
public sealed interface BudgetRuling {
    /** It may go ahead with this output limit, and must be settled. */
    record Granted(long outputTokens) implements BudgetRuling {}

    /** A budget could not pay for it even if all other calls turned out free. */
    record Exhausted(String reason) implements BudgetRuling {}

    /** Only the reservations of other calls are in its way. */
    record Busy(String reason) implements BudgetRuling {}
}
