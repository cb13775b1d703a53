package dev.conclave.worker.builtin.text;

/** Cuts text to a length, never within a character, and says what is missing. */
public final class Clip {
    private Clip() {}

    /** Keeps the start and the end, since an error is usually at one of them. */
    public static String middle(String text, int characters) {
        if (text.length() <= characters) {
            return text;
        }
        int head = boundary(text, characters / 2);
        int tail = boundary(text, text.length() - characters / 2);
        return text.substring(0, head) + "\n" + mark(tail - head) + "\n" + text.substring(tail);
    }

    /** The part that starts at the offset, and the offset with which to ask for the next. */
    public static String page(String text, int offset, int characters) {
        int start = boundary(text, Math.min(offset, text.length()));
        int end = boundary(text, Math.min(start + characters, text.length()));
        String part = text.substring(start, end);
        return end == text.length()
                ? part
                : part + "\n[" + (text.length() - end) + " more characters: go on with offset " + end + "]";
    }

    public static String mark(long characters) {
        return "[" + characters + " characters left out]";
    }

    private static int boundary(String text, int index) {
        return index > 0 && index < text.length() && Character.isLowSurrogate(text.charAt(index)) ? index - 1 : index;
    }
}
