package dev.conclave.runapi.intake;

import dev.conclave.schemas.BudgetState;

/** The run is valid, but its team has reached a limit. Nothing was stored, and the same request may succeed later. */
public final class OverLimitException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Limit {
        QUEUE,
        BUDGET
    }

    private final Limit limit;

    private OverLimitException(Limit limit, String message) {
        super(message);
        this.limit = limit;
    }

    static OverLimitException queueOf(String profile, int most) {
        return new OverLimitException(
                Limit.QUEUE,
                "The profile '%s' has reached its limit of %d queued runs (profiles.%s.limits.max_queued_runs)."
                                .formatted(profile, most, profile)
                        + " Try again when some have started.");
    }

    static OverLimitException spent(BudgetState budget) {
        return new OverLimitException(
                Limit.BUDGET,
                "The budget '%s' is spent: $%s of $%s. It resets at %s. To go on sooner, have the operator raise"
                                .formatted(
                                        budget.getName(),
                                        budget.getSpentUsd(),
                                        budget.getMaxCostUsd(),
                                        budget.getResetsAt())
                        + " budgets." + budget.getName() + ".max_cost_usd.");
    }

    public Limit limit() {
        return limit;
    }
}
