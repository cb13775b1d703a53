package dev.conclave.gateway.git;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Patterns whose one special character is {@code *}. Letter case is ignored. */
public final class Globs {
    private Globs() {}

    /**
     * Matches the whole text.
     *
     * @param star the regular expression that {@code *} stands for
     */
    public static boolean matches(String pattern, String star, String text) {
        String regex =
                Arrays.stream(pattern.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining(star));
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.DOTALL)
                .matcher(text)
                .matches();
    }
}
