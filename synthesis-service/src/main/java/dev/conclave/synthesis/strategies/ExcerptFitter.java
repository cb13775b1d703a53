package dev.conclave.synthesis.strategies;

import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.LargeValue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fits texts into a budget of characters, and marks each cut. */
final class ExcerptFitter {
    private ExcerptFitter() {}

    /** The most that each text may have if all are to fit. What a short text does not use goes to the long ones. */
    static int share(Stream<@Nullable Object> fields, int budget) {
        long[] sizes = fields.mapToLong(ExcerptFitter::size).sorted().toArray();
        long left = budget;
        for (int i = 0; i < sizes.length; i++) {
            long even = left / (sizes.length - i);
            if (sizes[i] > even) {
                return (int) even;
            }
            left -= sizes[i];
        }
        return budget;
    }

    /** Keeps that many characters, from both ends: a conclusion stands at one or the other. */
    static String cut(String text, int characters) {
        if (text.length() <= characters) {
            return text;
        }
        String head = Texts.head(text, characters / 2);
        int from = text.length() - characters / 2;
        if (from < text.length() && Character.isLowSurrogate(text.charAt(from))) {
            from++;
        }
        return head + "\n[… " + (from - head.length()) + " characters cut …]\n" + text.substring(from);
    }

    private static long size(@Nullable Object field) {
        if (field instanceof LargeValue large) {
            return large.getBytes();
        }
        return field == null ? 0 : field.toString().length();
    }
}
