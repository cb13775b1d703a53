package dev.conclave.runapi.agents;

import dev.conclave.kit.text.Texts;
import java.util.regex.Pattern;

/** The one form of run ids, agent names and profile names. */
public final class NameRule {
    public static final int MAX_LENGTH = 63;

    private static final Pattern FORM = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,62}");

    private NameRule() {}

    public static boolean isValid(String name) {
        return FORM.matcher(name).matches();
    }

    /**
     * The name, unchanged.
     *
     * @throws IllegalArgumentException with the form to use instead
     */
    public static String check(String name) {
        if (!isValid(name)) {
            throw new IllegalArgumentException(
                    "'" + Texts.shorten(name, 80)
                            + "' is not a valid name; use up to 63 letters, digits, - and _, starting with a letter or a digit");
        }
        return name;
    }
}
