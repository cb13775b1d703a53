package dev.conclave.gateway.models;

import dev.conclave.gateway.budget.BudgetClaim;
import dev.conclave.gateway.budget.BudgetService;
import dev.conclave.gateway.catalog.Price;
import dev.conclave.gateway.catalog.TokenUsage;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.ModelCall;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A model call that holds a reservation. Its outcome is published once, before the client sees the reply's end; the
 * reservation is settled after that, off the client's path. A crash between the two charges the run too much, never
 * too little.
 */
final class OpenCall implements AutoCloseable {
    private final BudgetClaim claim;
    private final ModelCall.Builder facts;
    private final Optional<Price> price;
    private final AuditTrail trail;
    private final BudgetService budget;
    private final ModelBodies bodies;
    private final ModelBodies.Recording reply;
    private final long start = System.nanoTime();
    private boolean concluded;

    private BigDecimal cost = BigDecimal.ZERO;
    private @Nullable Event unpublished;

    OpenCall(
            BudgetClaim claim,
            ModelCall.Builder facts,
            Optional<Price> price,
            AuditTrail trail,
            BudgetService budget,
            ModelBodies bodies) {
        this.claim = claim;
        this.facts = facts;
        this.price = price;
        this.trail = trail;
        this.budget = budget;
        this.bodies = bodies;
        reply = bodies.recordReply();
    }

    void announce(ModelCallBody prompt) throws Refusal {
        try {
            facts.setBody(bodies.keepRequest(prompt));
            trail.decide(trail.event(claim.attempt(), EventTypes.MODEL_REQUESTED, facts.build()));
        } catch (Refusal unrecorded) {
            concludeFree(unrecorded.reason());
            throw unrecorded;
        }
    }

    void answered(int status) {
        facts.setStatus(status);
    }

    /** The reply's body, or its next event. */
    void received(byte[] piece) {
        reply.add(piece);
    }

    /** The provider did no work that it bills. */
    void concludeFree(@Nullable String reason) {
        conclude(TokenUsage.NONE, Optional.of(BigDecimal.ZERO), false, reason);
    }

    void conclude(UsageReader usageReader, @Nullable String reason) {
        TokenUsage usage = usageReader.usage();
        conclude(
                usage,
                price.map(known -> known.costOf(usage)),
                !usageReader.isExact(),
                usageReader.error().orElse(reason));
    }

    @Override
    public void close() {
        try {
            concludeFree("the gateway failed");
        } finally {
            budget.settle(claim, cost, unpublished);
        }
    }

    private void conclude(TokenUsage usage, Optional<BigDecimal> known, boolean estimated, @Nullable String reason) {
        if (concluded) {
            return;
        }
        concluded = true;
        cost = known.orElse(BigDecimal.ZERO);
        facts.setTokens(usage.tokens())
                .setCostUsd(known.map(usd -> usd.stripTrailingZeros().toPlainString())
                        .orElse(null))
                .setEstimated(estimated)
                .setReason(reason)
                .setBody(reply.finish())
                .setDurationMs(Duration.ofNanos(System.nanoTime() - start).toMillis());
        Event outcome = trail.event(claim.attempt(), EventTypes.MODEL_COMPLETED, facts.build());
        unpublished = trail.tryToConclude(outcome) ? null : outcome;
    }
}
