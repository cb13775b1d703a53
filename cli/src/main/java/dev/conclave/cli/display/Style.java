package dev.conclave.cli.display;

import java.util.Map;
import java.util.regex.Pattern;

/** Colour, or the lack of it. */
public enum Style {
    PLAIN,
    COLOURED;

    private static final Pattern COLOUR = Pattern.compile("\\e\\[\\d+m");

    /** Colour is for a terminal that can show it, unless the user has opted out as no-color.org describes. */
    public static Style of(boolean terminal, Map<String, String> environment) {
        return terminal && environment.getOrDefault("NO_COLOR", "").isEmpty() ? COLOURED : PLAIN;
    }

    /** The characters that the text shows. */
    static int width(String text) {
        String plain = text.indexOf('\033') < 0 ? text : COLOUR.matcher(text).replaceAll("");
        return plain.codePointCount(0, plain.length());
    }

    static String padded(String text, int width) {
        return text + " ".repeat(Math.max(0, width - width(text)));
    }

    public String bold(String text) {
        return paint(1, text);
    }

    public String dim(String text) {
        return paint(2, text);
    }

    public String italic(String text) {
        return paint(3, text);
    }

    public String bad(String text) {
        return paint(31, text);
    }

    public String good(String text) {
        return paint(32, text);
    }

    public String caution(String text) {
        return paint(33, text);
    }

    public String accent(String text) {
        return paint(36, text);
    }

    /** The status of a run or an agent, in its colour. */
    public String status(String status) {
        String word = SafeText.line(status);
        return switch (status) {
            case "succeeded" -> good(word);
            case "failed", "rejected" -> bad(word);
            case "cancelled", "paused", "skipped" -> caution(word);
            default -> accent(word);
        };
    }

    private String paint(int code, String text) {
        return this == PLAIN || text.isEmpty() ? text : "\033[" + code + "m" + text + "\033[0m";
    }
}
