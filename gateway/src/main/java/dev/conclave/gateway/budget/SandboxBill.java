package dev.conclave.gateway.budget;

import dev.conclave.schemas.SandboxCharge;
import dev.conclave.schemas.SandboxMeter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;

/**
 * What has been charged for one sandbox. Money always follows from the whole time, so no rounding adds up, and the sum
 * is the same however many gateways took part.
 *
 * @param revision that of the newest meter that was seen
 * @param announcedMs the part of the charged time that events have told of
 * @param charges how many such events there were
 */
record SandboxBill(int revision, long chargedMs, long announcedMs, int charges, boolean budgetSpent, boolean closed) {
    static final SandboxBill EMPTY = new SandboxBill(0, 0, 0, 0, false, false);

    private static final Duration ANNOUNCE_EVERY = Duration.ofSeconds(10);
    private static final BigDecimal MS_PER_MINUTE = BigDecimal.valueOf(60_000);
    private static final int PLACES = 9;

    static BigDecimal cost(SandboxMeter meter, long ms) {
        return new BigDecimal(meter.getUsdPerMinute())
                .multiply(BigDecimal.valueOf(ms))
                .divide(MS_PER_MINUTE, PLACES, RoundingMode.HALF_EVEN);
    }

    /** Whether another gateway has seen a newer state of the meter, or its end. */
    boolean isPast(SandboxMeter meter) {
        return closed || meter.getRevision() < revision;
    }

    /** Only a newer meter takes time back, which is what was charged before the news of a pause or the end came. */
    SandboxBill at(Instant now, SandboxMeter meter) {
        Instant since = meter.getRunningSince();
        long running =
                since == null ? 0 : Math.max(0, Duration.between(since, now).toMillis());
        long used = Math.min(meter.getUsedMs() + running, meter.getMaxMs());
        long charged = meter.getRevision() == revision ? Math.max(chargedMs, used) : used;
        return new SandboxBill(meter.getRevision(), charged, announcedMs, charges, budgetSpent, closed);
    }

    /** This tab with one more charge announced, if one is due. */
    SandboxBill announced(SandboxMeter meter, boolean outOfMoney) {
        boolean still = meter.getRunningSince() == null;
        boolean stop = outOfMoney && !still;
        boolean due = meter.getEnded()
                || (stop && !budgetSpent)
                || (still ? chargedMs != announcedMs : chargedMs - announcedMs >= ANNOUNCE_EVERY.toMillis());
        return due
                ? new SandboxBill(revision, chargedMs, chargedMs, charges + 1, budgetSpent || stop, meter.getEnded())
                : this;
    }

    /** The charge that leads from the earlier tab to this one. */
    SandboxCharge since(SandboxBill earlier, SandboxMeter meter) {
        BigDecimal total = cost(meter, announcedMs);
        return SandboxCharge.newBuilder()
                .setNumber(charges)
                .setBackend(meter.getBackend())
                .setUsdPerMinute(meter.getUsdPerMinute())
                .setCostUsd(total.subtract(cost(meter, earlier.announcedMs))
                        .stripTrailingZeros()
                        .toPlainString())
                .setTotalCostUsd(total.stripTrailingZeros().toPlainString())
                .setTotalMs(announcedMs)
                .setBudgetSpent(budgetSpent)
                .setLast(closed)
                .build();
    }
}
