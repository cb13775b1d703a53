package dev.conclave.gateway.budget;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Locale;

/** How often a named budget starts afresh. Days are those of UTC, and a week begins on Monday. */
enum BudgetPeriod {
    DAY,
    WEEK,
    MONTH;

    /** The days of one period, of which {@code end} is the first of the next. */
    record Days(LocalDate first, LocalDate end) {
        Instant resetsAt() {
            return end.atStartOfDay(ZoneOffset.UTC).toInstant();
        }
    }

    static LocalDate dayOf(Instant time) {
        return LocalDate.ofInstant(time, ZoneOffset.UTC);
    }

    Days around(LocalDate day) {
        return switch (this) {
            case DAY -> new Days(day, day.plusDays(1));
            case WEEK ->
                new Days(day.with(DayOfWeek.MONDAY), day.with(DayOfWeek.MONDAY).plusWeeks(1));
            case MONTH -> new Days(day.withDayOfMonth(1), day.withDayOfMonth(1).plusMonths(1));
        };
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
