package dev.conclave.worker.process;

/** Cuts text between words, so that no part of a secret is left too short for the bridge to recognise. */
public final class WordClipper {
    private WordClipper() {}

    static String head(String text, int characters) {
        if (text.length() <= characters) {
            return text;
        }
        int end = characters;
        while (end > 0 && isInWord(text.charAt(end))) {
            end--;
        }
        return text.substring(0, end) + "…";
    }

    public static String tail(String text, int characters) {
        if (text.length() <= characters) {
            return text;
        }
        int start = text.length() - characters;
        while (start < text.length() && isInWord(text.charAt(start - 1))) {
            start++;
        }
        return "…" + text.substring(start);
    }

    private static boolean isInWord(char c) {
        return c < 128 && (Character.isLetterOrDigit(c) || c == '-' || c == '_');
    }
}
