package dev.conclave.kit.document;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Helps with a name that is not among the known ones. */
public final class Suggestions {
    private static final int LONGEST_COMPARED = 64;

    private Suggestions() {}

    /** A sentence that names the nearest known name, or all of them when none is near. */
    public static String among(String given, Collection<String> known) {
        String typed =
                given.substring(0, Math.min(given.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
        return known.stream()
                .filter(name -> isNear(typed, name))
                .min(Comparator.comparingInt(name -> distance(typed, name)))
                .map(name -> "Did you mean '" + name + "'?")
                .orElse(known.isEmpty() ? "There are none." : "Use one of: " + String.join(", ", known) + ".");
    }

    /** A slip of the hand, or another form of the same word, as "vote" is of "voting". */
    private static boolean isNear(String typed, String name) {
        boolean sharesStem = typed.length() > 2 && name.startsWith(typed.substring(0, Math.max(3, typed.length() - 1)));
        return sharesStem || distance(typed, name) <= Math.max(1, Math.max(typed.length(), name.length()) / 3);
    }

    /** How many letters must be added, removed, changed or swapped with a neighbour. */
    private static int distance(String a, String b) {
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int changed = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                boolean swapped =
                        i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1);
                edits[i][j] = Math.min(
                        swapped ? Math.min(changed, edits[i - 2][j - 2] + 1) : changed,
                        Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
            }
        }
        return edits[a.length()][b.length()];
    }
}
