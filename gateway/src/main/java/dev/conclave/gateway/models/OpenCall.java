package dev.conclave.gateway.models;

import dev.conclave.gateway.budget.BudgetClaim;
import dev.conclave.gateway.budget.BudgetService;
import dev.conclave.gateway.catalog.Provider;
import dev.conclave.gateway.catalog.TokenUsage;
import dev.conclave.gateway.http.Refusal;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A model call that holds a reservation. Its outcome is published once, before the client sees the reply's end; the
 * reservation is settled after that, off the client's path. A crash between the two charges the run too much, never
 * too little.
 */
final class OpenCall implements AutoCloseable {
    private final Provider provider;
    private final ModelCallBody prompt;
    private final BudgetClaim claim;
    private final ModelCallRecord record;
    private final CallPricer pricer;
    private final BudgetService budget;
    private final ModelBodies bodies;
    private final ModelBodies.Recording reply;
    private boolean concluded;
    private BigDecimal cost = BigDecimal.ZERO;

    OpenCall(
            Provider provider,
            ModelCallBody prompt,
            BudgetClaim claim,
            ModelCallRecord record,
            CallPricer pricer,
            BudgetService budget,
            ModelBodies bodies) {
        this.provider = provider;
        this.prompt = prompt;
        this.claim = claim;
        this.record = record;
        this.pricer = pricer;
        this.budget = budget;
        this.bodies = bodies;
        reply = bodies.recordReply();
    }

    Provider provider() {
        return provider;
    }

    ModelCallBody prompt() {
        return prompt;
    }

    /** Returns once the audit trail has the call. */
    void announce() throws Refusal {
        try {
            record.facts().setBody(bodies.keepRequest(prompt));
            record.allow();
        } catch (Refusal unrecorded) {
            record.refused(unrecorded);
            concludeFree(unrecorded.reason());
            throw unrecorded;
        }
    }

    void answered(int status) {
        record.facts().setStatus(status);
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
        CallPricer.Charge charge = pricer.charge(provider, prompt, usageReader);
        conclude(
                usageReader.usage(),
                charge.usd(),
                !usageReader.isExact() || charge.doubt() != null,
                usageReader.error().orElse(reason == null ? charge.doubt() : reason));
    }

    @Override
    public void close() {
        try {
            concludeFree("the gateway failed");
        } finally {
            budget.settle(claim, cost, record.unpublished());
        }
    }

    private void conclude(TokenUsage usage, Optional<BigDecimal> known, boolean estimated, @Nullable String reason) {
        if (concluded) {
            return;
        }
        concluded = true;
        cost = known.orElse(BigDecimal.ZERO);
        record.facts()
                .setTokens(usage.tokens())
                .setCostUsd(known.map(usd -> usd.stripTrailingZeros().toPlainString())
                        .orElse(null))
                .setEstimated(estimated)
                .setBody(reply.finish());
        record.endedWith(Objects.requireNonNullElse(reason, ""));
        record.close();
    }
}
