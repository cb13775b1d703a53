package dev.conclave.cli.display;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** Amounts as a person reads them. */
final class Figures {
    private Figures() {}

    /** Cents from a dollar up, four places below. What is not nothing never shows as nothing. */
    static String money(BigDecimal usd) {
        BigDecimal rounded = usd.setScale(usd.compareTo(BigDecimal.ONE) >= 0 ? 2 : 4, RoundingMode.HALF_UP);
        if (rounded.signum() == 0 && usd.signum() > 0) {
            return "<$0.0001";
        }
        BigDecimal shortest = rounded.stripTrailingZeros();
        return "$" + shortest.setScale(Math.max(2, shortest.scale())).toPlainString();
    }

    /** A cost, with a plus sign if a model with no price adds to it. */
    static String money(BigDecimal usd, boolean complete) {
        return money(usd) + (complete ? "" : "+");
    }

    static String duration(Duration time) {
        long millis = Math.max(0, time.toMillis());
        if (millis < 1_000) {
            return millis + "ms";
        }
        if (millis < 60_000) {
            return millis / 1_000 + "." + millis % 1_000 / 100 + "s";
        }
        return time.toHours() == 0
                ? String.format(Locale.ROOT, "%dm%02ds", time.toMinutes(), time.toSecondsPart())
                : String.format(Locale.ROOT, "%dh%02dm", time.toHours(), time.toMinutesPart());
    }

    static String ago(Instant time, Instant now) {
        Duration age = Duration.between(time, now);
        if (age.toMinutes() < 1) {
            return Math.max(0, age.toSeconds()) + "s ago";
        }
        if (age.toHours() < 1) {
            return age.toMinutes() + "m ago";
        }
        return age.toDays() < 2 ? age.toHours() + "h ago" : age.toDays() + "d ago";
    }

    static String count(long count, String noun) {
        return grouped(count) + " " + noun + (count == 1 ? "" : "s");
    }

    static String grouped(long count) {
        return count < 1_000 ? Long.toString(count) : String.format(Locale.ROOT, "%,d", count);
    }
}
