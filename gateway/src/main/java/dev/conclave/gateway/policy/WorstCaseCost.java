package dev.conclave.gateway.policy;

import java.math.BigDecimal;

/**
 * The most that one model call can cost, in US dollars, and so whether a budget can pay for it.
 *
 * @param input the cost of its input, at the dearest rate that may apply
 * @param perOutputToken the cost of one more token of its output limit
 * @param wanted the output limit that it asks for
 * @param least the lowest output limit with which it is still worth making
 */
public record WorstCaseCost(BigDecimal input, BigDecimal perOutputToken, long wanted, long least) {
    /** Rather than be lowered below this for the sake of others' reservations, a call waits for them to settle. */
    static final long AMPLE_TOKENS = 16_384;

    /** What a budget says to a call. */
    public sealed interface Ruling {}

    /** It may go ahead with this output limit. */
    public record Granted(long outputTokens) implements Ruling {}

    /** Only the reservations of other calls are in its way. */
    public record Wait() implements Ruling {}

    /** It could not be paid for even if all other calls turned out free. */
    public record Exhausted() implements Ruling {}

    public BigDecimal costOf(long outputTokens) {
        return input.add(perOutputToken.multiply(BigDecimal.valueOf(outputTokens)));
    }

    /**
     * Never grants more than {@code unspent - reserved} can pay.
     *
     * @param unspent the limit less the run's spend
     * @param reserved what the run's open calls may still cost
     */
    public Ruling against(BigDecimal unspent, BigDecimal reserved) {
        long alone = payable(unspent);
        if (alone < Math.min(least, wanted)) {
            return new Exhausted();
        }
        long now = payable(unspent.subtract(reserved));
        long ample = Math.min(alone, Math.max(least, AMPLE_TOKENS));
        if (now < ample) {
            return new Wait();
        }
        // A call that must be lowered anyway leaves half to the others, or the panel would take turns.
        return new Granted(now == wanted ? wanted : Math.max(ample, now / 2));
    }

    /** The highest output limit that the money pays for, up to the one wanted. Negative if not even the input is. */
    private long payable(BigDecimal money) {
        if (money.compareTo(costOf(wanted)) >= 0) {
            return wanted;
        }
        if (money.compareTo(input) < 0) {
            return -1;
        }
        return money.subtract(input).divideToIntegralValue(perOutputToken).longValue();
    }
}
