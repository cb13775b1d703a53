package dev.conclave.gateway.catalog;

import dev.conclave.kit.document.Value;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a model costs, in US dollars.
 *
 * @param longRates those of a whole call whose input has more than {@code longAbove} tokens
 * @param multiplier of every token rate, for the tier that a call asks for
 */
public record Price(Rates rates, long longAbove, Rates longRates, BigDecimal perSearch, BigDecimal multiplier) {
    static final BigDecimal MAX = BigDecimal.valueOf(1_000_000);

    /** For a million tokens of each class. */
    public record Rates(
            BigDecimal input,
            BigDecimal output,
            BigDecimal cacheRead,
            BigDecimal cacheWrite,
            BigDecimal cacheWriteHour) {

        /** A cache rate that is left out is the highest in common use, so that the omission cannot break a budget. */
        static Rates read(Value rates) {
            BigDecimal input = required(rates.get("input"));
            return new Rates(
                    input,
                    required(rates.get("output")),
                    amount(rates.get("cache_read")).orElse(input),
                    amount(rates.get("cache_write")).orElse(input.multiply(new BigDecimal("1.25"))),
                    amount(rates.get("cache_write_1h")).orElse(input.multiply(BigDecimal.TWO)));
        }

        private static BigDecimal required(Value value) {
            if (!value.isPresent()) {
                value.problem("is required; give the US dollars for a million tokens");
            }
            return amount(value).orElse(BigDecimal.ZERO);
        }
    }

    /** The price in an entry of the models section, if it has one. */
    static Optional<Price> read(Value model) {
        Value perSearch = model.get("usd_per_search");
        Value longContext = model.get("long_context");
        if (!model.get("usd_per_mtok").isPresent()) {
            Stream.of(perSearch, longContext)
                    .filter(Value::isPresent)
                    .forEach(value -> value.problem("needs usd_per_mtok beside it"));
            return Optional.empty();
        }
        Rates rates = Rates.read(model.get("usd_per_mtok"));
        Value above = longContext.get("above_tokens");
        if (longContext.isPresent() && !above.isPresent()) {
            above.problem("is required; give the number of input tokens above which these rates apply");
        }
        return Optional.of(new Price(
                rates,
                above.whole(1, Integer.MAX_VALUE).orElse(Long.MAX_VALUE),
                longContext.isPresent() ? Rates.read(longContext.get("usd_per_mtok")) : rates,
                amount(perSearch).orElse(new BigDecimal("0.01")),
                BigDecimal.ONE));
    }

    public BigDecimal costOf(TokenUsage usage) {
        Rates at = ratesFor(usage.allInput());
        return cost(at.input(), usage.input())
                .add(cost(at.output(), usage.output()))
                .add(cost(at.cacheRead(), usage.cacheRead()))
                .add(cost(at.cacheWrite(), usage.cacheWrite()))
                .add(cost(at.cacheWriteHour(), usage.cacheWriteHour()))
                .add(perSearch.multiply(BigDecimal.valueOf(usage.searches())));
    }

    /** The most that this much input can cost: nobody knows beforehand how much of it a cache will take. */
    public BigDecimal mostForInput(long tokens, boolean cachesForAnHour) {
        Rates at = ratesFor(tokens);
        BigDecimal dearest = at.input().max(at.cacheRead()).max(at.cacheWrite());
        return cost(cachesForAnHour ? dearest.max(at.cacheWriteHour()) : dearest, tokens);
    }

    public BigDecimal forOutput(long tokens, long inputTokens) {
        return cost(ratesFor(inputTokens).output(), tokens);
    }

    Price times(BigDecimal factor) {
        return new Price(rates, longAbove, longRates, perSearch, multiplier.multiply(factor));
    }

    private Rates ratesFor(long inputTokens) {
        return inputTokens > longAbove ? longRates : rates;
    }

    private BigDecimal cost(BigDecimal perMillion, long tokens) {
        return perMillion
                .multiply(multiplier)
                .multiply(BigDecimal.valueOf(tokens))
                .movePointLeft(6);
    }

    private static Optional<BigDecimal> amount(Value value) {
        return value.decimal(BigDecimal.ZERO, MAX);
    }
}
