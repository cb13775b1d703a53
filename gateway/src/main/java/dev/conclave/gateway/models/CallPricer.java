package dev.conclave.gateway.models;

import dev.conclave.gateway.catalog.ModelCatalog;
import dev.conclave.gateway.catalog.Price;
import dev.conclave.gateway.catalog.Provider;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Prices a call: beforehand by what it asks for, and afterwards by what its reply says was served. */
final class CallPricer {
    /**
     * What a call is charged.
     *
     * @param usd empty if the model has no price
     * @param doubt why the price may be wrong
     */
    record Charge(Optional<BigDecimal> usd, @Nullable String doubt) {}

    private final ModelCatalog catalog;

    /** By model, the tiers in which it was last served unasked: an account can have a dearer one as its default. */
    private final Map<String, ServiceTiers> accountTiers = new ConcurrentHashMap<>();

    CallPricer(ModelCatalog catalog) {
        this.catalog = catalog;
    }

    /** Empty if the model, or a tier that the call asks for, has no price. */
    Optional<Price> priceToReserve(ModelCallBody prompt) {
        ServiceTiers likely =
                accountTiers.getOrDefault(prompt.model(), ServiceTiers.NONE).with(prompt.tiers());
        return priceOf(prompt, prompt.tiers())
                .map(asked -> priceOf(prompt, likely)
                        .filter(price -> price.multiplier().compareTo(asked.multiplier()) > 0)
                        .orElse(asked));
    }

    Charge charge(Provider provider, ModelCallBody prompt, UsageReader reply) {
        Optional<BigDecimal> reported = reply.reportedCost();
        if (provider.isOpenRouter() && reported.isPresent()) {
            return new Charge(reported, null);
        }
        ServiceTiers served = prompt.tiers().with(reply.tiers());
        Optional<Price> price = priceOf(prompt, served);
        if (price.isPresent()) {
            remember(prompt.model(), reply.tiers().without(prompt.tiers()));
            return new Charge(price.map(known -> known.costOf(reply.usage())), null);
        }
        Optional<BigDecimal> asAsked = priceOf(prompt, prompt.tiers()).map(known -> known.costOf(reply.usage()));
        String doubt = "It was served as %s, which has no price. Set models.\"%s\".multipliers."
                .formatted(String.join(" and ", served.unusual()), prompt.model());
        return new Charge(asAsked, asAsked.isPresent() ? doubt : null);
    }

    private void remember(String model, ServiceTiers unasked) {
        accountTiers.compute(model, (_, before) -> {
            ServiceTiers now = before == null ? unasked : before.with(unasked);
            return now.unusual().isEmpty() ? null : now;
        });
    }

    private Optional<Price> priceOf(ModelCallBody prompt, ServiceTiers tiers) {
        return catalog.priceOf(prompt.model(), tiers.unusual());
    }
}
