package dev.conclave.gateway.budget;

import dev.conclave.kit.budgets.Spender;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every budget that a call must fit in: its run's, and the named ones that cover the run. */
public final class SpendLimits {
    /** For a call that costs nothing. */
    public static final SpendLimits NONE = new SpendLimits(Spender.of(null, null), null, List.of());

    final Spender spender;
    final @Nullable BigDecimal ofRun;
    final List<NamedBudget> named;

    SpendLimits(Spender spender, @Nullable BigDecimal ofRun, List<NamedBudget> named) {
        this.spender = spender;
        this.ofRun = ofRun;
        this.named = named;
    }

    /** Whether there is any, so that the call's cost must have a bound. */
    public boolean exist() {
        return ofRun != null || !named.isEmpty();
    }
}
