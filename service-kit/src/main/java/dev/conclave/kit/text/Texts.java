package dev.conclave.kit.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.regex.Pattern;

/** Plain operations on text from users and agents. */
public final class Texts {
    private static final int MAX_WORDS = 50;

    private Texts() {}

    /** The text with U+FFFD for each NUL and each half of a surrogate pair, which Postgres and UTF-8 cannot hold. */
    public static String clean(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) == 0 || Character.isSurrogate(text.charAt(i))) {
                return text.codePoints()
                        .map(c -> c == 0 || Character.getType(c) == Character.SURROGATE ? 0xFFFD : c)
                        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                        .toString();
            }
        }
        return text;
    }

    /** At most that many characters from the start, never ending inside a surrogate pair. */
    public static String head(String text, int characters) {
        if (text.length() <= characters) {
            return text;
        }
        return text.substring(0, Character.isLowSurrogate(text.charAt(characters)) ? characters - 1 : characters);
    }

    /** The text, or its start and an ellipsis. */
    public static String shorten(String text, int characters) {
        return text.length() <= characters ? text : head(text, characters - 1) + "…";
    }

    /** Whether the text takes more than that many bytes in UTF-8. */
    public static boolean exceeds(String text, int bytes) {
        return text.length() > bytes || (text.length() > bytes / 3 && text.getBytes(UTF_8).length > bytes);
    }

    /**
     * The words of a search.
     *
     * @throws IllegalArgumentException if they are too many
     */
    public static List<String> words(String search) {
        List<String> words = Pattern.compile("\\s+")
                .splitAsStream(clean(search))
                .filter(word -> !word.isEmpty())
                .distinct()
                .toList();
        if (words.size() > MAX_WORDS) {
            throw new IllegalArgumentException("has more than " + MAX_WORDS + " words; use fewer");
        }
        return words;
    }
}
