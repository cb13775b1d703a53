package dev.conclave.synthesis.answers;

import dev.conclave.kit.text.Texts;
import dev.conclave.kit.tokens.Tokens;
import java.util.Collection;
import java.util.List;

/**
 * What an answer comes down to.
 *
 * @param value equal for answers that agree, given the same unit
 * @param unit what a number counts, or the variable that it is for; empty for a bare number and for every other kind
 * @param shown a short form for a person to read
 */
public record Stance(Kind kind, String value, String unit, String shown) {
    private static final int SHOWN_CHARACTERS = 200;

    public enum Kind {
        NUMBER,
        CHOICE,
        YES_OR_NO,
        JSON,
        TEXT,
        /** Long writing in which no final answer was found. */
        PROSE
    }

    /** A long value is kept as its hash, so that a vote holds one large answer at a time. */
    public static Stance of(Kind kind, String value, String shown) {
        return new Stance(kind, value.length() > SHOWN_CHARACTERS ? Tokens.sha256(value) : value, "", brief(shown));
    }

    static String brief(String text) {
        return Texts.shorten(text.strip(), SHOWN_CHARACTERS).replaceAll("\\s+", " ");
    }

    /**
     * Equal for the stances on a panel that agree. A bare number takes the unit that the others give it, if they give
     * only one: "5" sides with "5 km", but with neither of "5 km" and "5 m".
     */
    public String sideAmong(Collection<Stance> panel) {
        String measure = unit;
        if (kind == Kind.NUMBER && unit.isEmpty()) {
            List<String> units = panel.stream()
                    .filter(other -> !other.unit.isEmpty() && other.value.equals(value))
                    .map(Stance::unit)
                    .distinct()
                    .toList();
            measure = units.size() == 1 ? units.getFirst() : "";
        }
        return kind + ":" + measure + ":" + value;
    }
}
