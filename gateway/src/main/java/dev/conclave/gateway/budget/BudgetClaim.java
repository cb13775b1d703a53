package dev.conclave.gateway.budget;

import dev.conclave.gateway.policy.WorstCaseCost;
import dev.conclave.kit.events.Attempt;
import org.jspecify.annotations.Nullable;

/**
 * A model call that wants to go ahead.
 *
 * @param demand null if the model has no price
 * @param inputTokens an estimate
 * @param outputTokens the limit that it asks for
 */
public record BudgetClaim(
        String requestId,
        Attempt attempt,
        String model,
        String provider,
        String route,
        long inputTokens,
        long outputTokens,
        @Nullable WorstCaseCost demand) {}
