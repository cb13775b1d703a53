package dev.conclave.kit.sandboxes;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The names that a backend's key may be read from. A manager sends that variable's value to the backend, so a free
 * choice would let an administrator's token send it the key of a model provider or the database's password.
 */
public final class KeyVariable {
    private static final Pattern FORM = Pattern.compile("[A-Z_][A-Z0-9_]{0,127}");

    private KeyVariable() {}

    /**
     * The name, unchanged.
     *
     * @throws IllegalArgumentException that does not repeat it, since it may be the key itself
     */
    public static String check(String alias, String name) {
        if (!FORM.matcher(name).matches() || !List.of(name.split("_", -1)).contains(wordOf(alias))) {
            throw new IllegalArgumentException("must be the name of a variable in capitals with " + wordOf(alias)
                    + " as one of its words, such as " + usual(alias) + ", so that no other secret can be sent there");
        }
        return name;
    }

    /** The name that holds until it is changed. */
    public static String usual(String alias) {
        return wordOf(alias) + "_API_KEY";
    }

    private static String wordOf(String alias) {
        return alias.toUpperCase(Locale.ROOT);
    }
}
