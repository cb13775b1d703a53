package dev.conclave.gateway.budget;

import dev.conclave.gateway.policy.WorstCaseCost;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one budget stands.
 *
 * @param named null for a run's own budget
 * @param reserved what the open calls under it may still cost
 */
record Balance(@Nullable NamedBudget named, BigDecimal limit, BigDecimal spent, BigDecimal reserved) {
    /** A ruling, and the budget that was the tightest. */
    record Verdict(WorstCaseCost.Ruling ruling, Balance tightest) {}

    /** Never grants more than each of the budgets can pay, of which there is at least one. */
    static Verdict rule(WorstCaseCost call, List<Balance> budgets) {
        Balance poorest = Collections.min(budgets, Comparator.comparing(Balance::unspent));
        Balance busiest = Collections.min(budgets, Comparator.comparing(Balance::unreserved));
        WorstCaseCost.Ruling ruling =
                call.against(poorest.unspent(), poorest.unspent().subtract(busiest.unreserved()));
        return new Verdict(ruling, ruling instanceof WorstCaseCost.Exhausted ? poorest : busiest);
    }

    BigDecimal unspent() {
        return limit.subtract(spent);
    }

    private BigDecimal unreserved() {
        return unspent().subtract(reserved);
    }
}
