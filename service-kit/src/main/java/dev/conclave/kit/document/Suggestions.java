package dev.conclave.kit.document;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Helps with a name that is not among the known ones. */
public final class Suggestions {
    private static final int LONGEST_COMPARED = 64;

    private Suggestions() {}

    /** A sentence that names the nearest known name, or all of them when none is near. */
    public static String among(String given, Collection<String> known) {
        String typed =
                given.substring(0, Math.min(given.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
        return known.stream()
                .filter(name -> distance(typed, name) <= Math.max(2, name.length() / 3)
                        || (typed.length() > 2 && name.startsWith(typed)))
                .min(Comparator.comparingInt(name -> distance(typed, name)))
                .map(name -> "Did you mean '" + name + "'?")
                .orElse(known.isEmpty() ? "There are none." : "Use one of: " + String.join(", ", known) + ".");
    }

    private static int distance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int substitution = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(substitution, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
