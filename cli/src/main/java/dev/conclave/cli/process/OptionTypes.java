package dev.conclave.cli.process;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The kinds of value that options take, each with an error that shows the right form. */
public final class OptionTypes {
    private OptionTypes() {}

    /** A time in RFC 3339, a date in UTC, or a span before {@code now}. */
    public static Instant time(String option, String text, Instant now) {
        try {
            return span(text)
                    .map(now::minus)
                    .orElseGet(() -> text.contains("T")
                            ? OffsetDateTime.parse(text).toInstant()
                            : LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant());
        } catch (DateTimeException e) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    option + ": '" + text
                            + "' is not a time. Write it like 2h, 7d, 2026-03-01 or 2026-03-01T09:00:00Z.");
        }
    }

    private static Optional<Duration> span(String text) {
        if (!text.matches("\\d{1,9}[smhd]")) {
            return Optional.empty();
        }
        long count = Long.parseLong(text.substring(0, text.length() - 1));
        return Optional.of(
                switch (text.charAt(text.length() - 1)) {
                    case 's' -> Duration.ofSeconds(count);
                    case 'm' -> Duration.ofMinutes(count);
                    case 'h' -> Duration.ofHours(count);
                    default -> Duration.ofDays(count);
                });
    }

    /** A run's id or an agent's name. */
    public static final class Name implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (!text.matches("[A-Za-z0-9][A-Za-z0-9_-]{0,62}")) {
                throw new TypeConversionException(
                        "'" + text + "' is not an id or a name, which has up to 63 letters, digits, - and _");
            }
            return text;
        }
    }

    public static final class Count implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("0*[1-9]\\d{0,8}")) {
                throw new TypeConversionException("'" + text + "' is not a whole number from 1 to 999999999");
            }
            return Integer.valueOf(text);
        }
    }

    public static final class Span implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return span(text)
                    .or(() -> span(text + "s"))
                    .filter(Duration::isPositive)
                    .orElseThrow(() -> new TypeConversionException(
                            "'" + text + "' is not a length of time above zero, such as 90, 90s, 10m or 2h"));
        }
    }

    public static final class Dollars implements ITypeConverter<BigDecimal> {
        @Override
        public BigDecimal convert(String text) {
            if (!text.matches("\\d+(\\.\\d+)?|\\.\\d+")) {
                throw new TypeConversionException("'" + text + "' is not an amount of US dollars, such as 2.50");
            }
            return new BigDecimal(text);
        }
    }
}
