package dev.conclave.synthesis.answers;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a number and its unit. Values are exact fractions, so 1/2 is 0.5 and 1/3 is not 0.33. */
final class NumberReader {
    private static final Pattern QUANTITY = Pattern.compile("""
            (?:(?<variable>\\p{L})\\s?=\\s?)? (?<sign>[-+])? (?:(?<currency>\\p{Sc})\\s?)? (?<innerSign>-)?
            (?: (?:(?<whole>\\d+)\\s)? (?<over>\\d+) \\s?/\\s? (?<under>[1-9]\\d*)
              | (?<digits> (?:[1-9]\\d{0,2}(?:,\\d{3})+ | [1-9]\\d* | 0) (?:\\.\\d+)? | \\.\\d+)
                (?: (?:[eE] | \\s?[×x*]\\s?10\\^) (?<exponent>[-+]?\\d{1,2}) )? )
            (?: \\s (?<scale>(?i:dozen|hundred|thousand|million|billion|trillion)) )?
            (?: \\s? (?<unit>[\\p{L}\\p{Sc}%°][\\p{L}/]*) )?""", Pattern.COMMENTS);
    private static final Pattern VULGAR_FRACTION = Pattern.compile("(\\d?) ?([¼-¾⅐-⅞])");
    private static final Pattern DIGIT = Pattern.compile("[\\p{Nd}&&[^0-9]]");
    private static final List<String> WORDS = List.of(
            "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve");
    private static final Map<String, Long> SCALES = Map.of(
            "dozen", 12L,
            "hundred", 100L,
            "thousand", 1_000L,
            "million", 1_000_000L,
            "billion", 1_000_000_000L,
            "trillion", 1_000_000_000_000L);

    private NumberReader() {}

    /** Empty unless the whole of the plain text is one quantity. */
    static Optional<Stance> read(String plain, Question question) {
        Matcher quantity = QUANTITY.matcher(inDigits(plain));
        if (!quantity.matches() || (quantity.group("sign") != null && quantity.group("innerSign") != null)) {
            return Optional.empty();
        }
        // Version 3.10 is not version 3.1.
        if (plain.contains(".") && question.asksForVersion()) {
            return Optional.empty();
        }
        String variable = quantity.group("variable");
        return unit(quantity, question)
                .map(unit -> variable == null ? unit : variable + "=" + unit)
                .map(unit -> new Stance(Stance.Kind.NUMBER, value(quantity), unit, Stance.brief(plain)));
    }

    private static String inDigits(String plain) {
        int word = WORDS.indexOf(plain.toLowerCase(Locale.ROOT));
        if (word >= 0) {
            return String.valueOf(word);
        }
        String digits = DIGIT.matcher(plain)
                .replaceAll(
                        digit -> String.valueOf(Character.digit(digit.group().codePointAt(0), 10)));
        return VULGAR_FRACTION
                .matcher(digits)
                .replaceAll(found -> (found.group(1).isEmpty() ? "" : found.group(1) + " ")
                        + Normalizer.normalize(found.group(2), Normalizer.Form.NFKC)
                                .replace('⁄', '/'));
    }

    private static Optional<String> unit(Matcher quantity, Question question) {
        String currency = Objects.requireNonNullElse(quantity.group("currency"), "");
        String name = quantity.group("unit");
        if (name == null) {
            return Optional.of(currency);
        }
        return Units.named(name, question).map(unit -> unit.equals(currency) ? unit : currency + unit);
    }

    private static String value(Matcher quantity) {
        BigInteger over;
        BigInteger under;
        if (quantity.group("digits") != null) {
            BigDecimal decimal = new BigDecimal(quantity.group("digits").replace(",", ""))
                    .movePointRight(Integer.parseInt(Objects.requireNonNullElse(quantity.group("exponent"), "0")));
            over = decimal.unscaledValue();
            under = BigInteger.TEN.pow(decimal.scale());
        } else {
            under = new BigInteger(quantity.group("under"));
            over = new BigInteger(Objects.requireNonNullElse(quantity.group("whole"), "0"))
                    .multiply(under)
                    .add(new BigInteger(quantity.group("over")));
        }
        String scale = Objects.requireNonNullElse(quantity.group("scale"), "").toLowerCase(Locale.ROOT);
        over = over.multiply(BigInteger.valueOf(SCALES.getOrDefault(scale, 1L)));
        if ("-".equals(quantity.group("sign")) || quantity.group("innerSign") != null) {
            over = over.negate();
        }
        BigInteger common = over.gcd(under);
        return over.divide(common) + "/" + under.divide(common);
    }
}
