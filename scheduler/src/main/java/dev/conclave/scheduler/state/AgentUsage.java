package dev.conclave.scheduler.state;

import dev.conclave.schemas.ModelCall;
import dev.conclave.schemas.TokenCounts;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the gateway has metered for one agent, over all its attempts.
 *
 * @param unpriced whether a call had no price, so that the cost is only a lower bound
 * @param provider that of the last call
 */
public record AgentUsage(
        long input,
        long output,
        long cacheRead,
        long cacheWrite,
        BigDecimal costUsd,
        boolean unpriced,
        @Nullable String provider) {
    static final AgentUsage NONE = new AgentUsage(0, 0, 0, 0, BigDecimal.ZERO, false, null);

    private static final Pattern AMOUNT = Pattern.compile("[0-9]{1,20}(\\.[0-9]{1,60})?([eE][+-]?[0-9]{1,2})?");

    static Optional<BigDecimal> amount(@Nullable String text) {
        return Optional.ofNullable(text).filter(AMOUNT.asMatchPredicate()).map(BigDecimal::new);
    }

    AgentUsage plus(BigDecimal usd) {
        return new AgentUsage(input, output, cacheRead, cacheWrite, costUsd.add(usd), unpriced, provider);
    }

    AgentUsage plus(ModelCall call) {
        var tokens = Objects.requireNonNullElseGet(call.getTokens(), TokenCounts::new);
        Optional<BigDecimal> cost = amount(call.getCostUsd());
        return new AgentUsage(
                input + tokens.getInput(),
                output + tokens.getOutput(),
                cacheRead + tokens.getCacheRead(),
                cacheWrite + tokens.getCacheWrite(),
                cost.map(costUsd::add).orElse(costUsd),
                unpriced || cost.isEmpty(),
                call.getProvider() == null ? provider : call.getProvider());
    }
}
