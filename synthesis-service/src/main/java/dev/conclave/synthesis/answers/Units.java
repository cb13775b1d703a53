package dev.conclave.synthesis.answers;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The names of units. Two names of one unit agree; no unit is converted into another. */
final class Units {
    /** A symbol, whose letter case matters, and then its other names, whose case does not. */
    private static final String TABLE = """
            $ usd dollar, € eur euro, £ gbp, ¥ jpy yen, ₹ inr rupee, ¢ cent, % percent, \
            mm millimeter millimetre, cm centimeter centimetre, m meter metre, km kilometer kilometre, \
            in inch inches, ft foot feet, yd yard, mi mile, mg milligram, g gram, kg kilogram, lb lbs pound, oz ounce, \
            mL ml milliliter millilitre, L l liter litre, ns nanosecond, ms millisecond, s sec second, \
            min mins minute, h hr hour, day, week, month, year, ° degree, °C celsius, °F fahrenheit, \
            km/h kph, mph, m/s, N newton, J joule, W watt, mW, kW kilowatt, MW megawatt, kWh, V volt, Hz hertz, \
            bit, byte, kB kilobyte, MB megabyte, GB gigabyte, TB terabyte, KiB, MiB, GiB""";

    private static final Map<String, String> SYMBOLS = symbols();
    private static final Pattern NOUN = Pattern.compile("\\p{L}{3,}");
    private static final Pattern ARITHMETIC = Pattern.compile("less|plus|minus|more|fewer|most|least|max|maximum"
            + "|minimum|not|squared|cubed|factorial|half|halves|(?:third|quarter|.*th|ten|dozen|hundred|thousand"
            + "|.*illion)s|third|quarter|perhaps");

    private Units() {}

    /** The unit that a name stands for: a known one, or a noun that is plural or that the task uses. */
    static Optional<String> named(String name, Question question) {
        String word = name.toLowerCase(Locale.ROOT);
        String singular = word.length() > 3 && word.endsWith("s") ? word.substring(0, word.length() - 1) : word;
        if (SYMBOLS.containsValue(name)) {
            return Optional.of(name);
        }
        Optional<String> known = Optional.ofNullable(SYMBOLS.getOrDefault(word, SYMBOLS.get(singular)));
        boolean noun = NOUN.matcher(word).matches()
                && !ARITHMETIC.matcher(word).matches()
                && (!singular.equals(word) || question.mentions(" " + word));
        return known.or(() -> noun ? Optional.of(singular) : Optional.empty());
    }

    private static Map<String, String> symbols() {
        var symbols = new HashMap<String, String>();
        for (String unit : TABLE.split(", ", -1)) {
            String[] names = unit.split(" ", -1);
            Arrays.stream(names).forEach(name -> symbols.put(name, names[0]));
        }
        return Map.copyOf(symbols);
    }
}
