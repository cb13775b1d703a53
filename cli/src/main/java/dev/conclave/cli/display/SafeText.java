package dev.conclave.cli.display;

import java.util.HexFormat;
import java.util.regex.Pattern;

/** Makes text of unknown origin safe for a terminal: it cannot move the cursor, set a colour or reorder a line. */
public final class SafeText {
    private static final Pattern ESCAPE_SEQUENCE =
            Pattern.compile("\\e\\[[0-?]*+[ -/]*+[@-~]|\\e][^\\a\\e\\n]*+(?:\\a|\\e\\\\)");
    private static final Pattern SPACES = Pattern.compile("\\s++");

    private SafeText() {}

    /** The text with its line breaks and tabs. Escape sequences are dropped; other controls become U+FFFD. */
    public static String block(String text) {
        String plain =
                text.indexOf('\033') < 0 ? text : ESCAPE_SEQUENCE.matcher(text).replaceAll("");
        char[] chars = plain.replace("\r\n", "\n").replace('\r', '\n').toCharArray();
        for (int i = 0; i < chars.length; i++) {
            if (isControl(chars[i]) && chars[i] != '\t') {
                chars[i] = '\uFFFD';
            }
        }
        return new String(chars);
    }

    /** The text on one line. */
    public static String line(String text) {
        return SPACES.matcher(block(text)).replaceAll(" ").strip();
    }

    /** The text on one line of at most {@code limit} characters, marked where it was cut. */
    public static String line(String text, int limit) {
        String line = line(text);
        return line.codePointCount(0, line.length()) <= limit
                ? line
                : line.substring(0, line.offsetByCodePoints(0, limit - 1)).stripTrailing() + "…";
    }

    /** JSON with the same value, in which the controls that JSON allows in a string are escaped too. */
    public static String json(String json) {
        var safe = new StringBuilder(json.length());
        for (int i = 0; i < json.length(); i++) {
            char c = json.charAt(i);
            if (isControl(c)) {
                safe.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                safe.append(c);
            }
        }
        return safe.toString();
    }

    private static boolean isControl(char c) {
        boolean reordersOrBreaks = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
        return reordersOrBreaks || (Character.isISOControl(c) && c != '\n');
    }
}
