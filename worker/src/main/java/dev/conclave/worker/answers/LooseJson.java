package dev.conclave.worker.answers;

import dev.conclave.worker.json.WorkerJson;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads JSON as models write it: with line breaks, quotes and LaTeX's backslashes left bare in a string, or a comma
 * after the last member. A lenient parser is not enough, since {@code \frac} and {@code \times} are valid JSON that
 * silently becomes a form feed and a tab. So the text is mended first, and then parsed strictly.
 */
final class LooseJson {
    /** Escapes that are surely not JSON's: those that it lacks, two that no answer means, and LaTeX's longer commands. */
    private static final String SURELY_BARE = "\\\\(?:[^\"\\\\/nrtu]|u(?!\\p{XDigit}{4})|(?:"
            + "t(?:imes|heta|[dt]?frac|ilde|riangle[a-z]*|ext(?:bf|it|rm|tt|sf|style|color)|ext(?=\\s?\\{)|herefore|anh)"
            + "|n(?:abla|eq|otin|ewline|onumber|mid|leq|geq|exists|subseteq|ot(?=\\\\))"
            + "|r(?:ight(?:arrow|leftharpoons)?|angle|ho|floor|ceil|[vV]ert|brace|brack))(?![a-zA-Z]))";

    /** LaTeX's short commands, which may as well be a line break or a tab before a letter or two. */
    private static final Pattern MAYBE_BARE = Pattern.compile("\\\\(?:nu|ne|neg|ni|not|to|top|tan|tau|rm)(?![a-zA-Z])");

    private static final Pattern BARE = Pattern.compile(SURELY_BARE);
    private static final Pattern WINDOWS_PATH = Pattern.compile("[A-Za-z]:(?:\\\\[\\w.$~-]++){2,64}+");
    private static final Pattern AFTER_STRING =
            Pattern.compile("\\s*+(?:[:}\\]]|,\\s*+(?:[\"{}\\[\\]\\d-]|true|false|null))");
    private static final Pattern AFTER_LAST_MEMBER = Pattern.compile("\\s*+[}\\]]");
    private static final String BETWEEN_STRINGS = " \t\r\n:+-.0123456789eEtruefalsn";

    private final String text;
    private final Matcher matcher;

    /** Bounds the work on a text in which many values start and none ends. */
    private long charactersLeft;

    LooseJson(String text) {
        this.text = text;
        matcher = BARE.matcher(text);
        charactersLeft = 4L * text.length() + 1_000_000;
    }

    /** The object or array that opens at that index, whatever follows it. */
    Optional<WorkerJson.Found> parseAt(int start) {
        var json = new StringBuilder();
        int depth = 0;
        for (int at = start; at < text.length() && charactersLeft-- > 0; ) {
            char next = text.charAt(at++);
            if (next == '"') {
                int end = endOfString(at);
                appendString(at, end, json);
                at = end + 1;
            } else if (next == ',') {
                json.append(lookingAt(AFTER_LAST_MEMBER, at) ? "" : ",");
            } else if (next == '{' || next == '[' || next == '}' || next == ']') {
                json.append(next);
                depth += next == '{' || next == '[' ? 1 : -1;
                if (depth == 0) {
                    int end = at;
                    return WorkerJson.parse(json.toString()).map(value -> new WorkerJson.Found(value, end));
                }
            } else if (BETWEEN_STRINGS.indexOf(next) >= 0) {
                json.append(next);
            } else {
                break;
            }
        }
        return Optional.empty();
    }

    /** A quote that JSON could not go on from is part of the text. */
    private int endOfString(int start) {
        int at = start;
        while (at < text.length() && !(text.charAt(at) == '"' && lookingAt(AFTER_STRING, at + 1))) {
            at += text.charAt(at) == '\\' ? 2 : 1;
        }
        charactersLeft -= at - start;
        return Math.min(at, text.length());
    }

    private void appendString(int start, int end, StringBuilder json) {
        boolean careless = hasBareBackslash(start, end);
        int pathEnd = 0;
        json.append('"');
        for (int at = start; at < end; at++) {
            char next = text.charAt(at);
            if (careless && next == ':' && lookingAt(WINDOWS_PATH, at - 1)) {
                pathEnd = matcher.end();
            }
            if (next == '"') {
                json.append("\\\"");
            } else if (next < ' ') {
                json.append(next < 16 ? "\\u000" : "\\u001").append(Character.forDigit(next % 16, 16));
            } else if (next != '\\') {
                json.append(next);
            } else if (at + 1 == end || at < pathEnd || isBare(at, careless)) {
                json.append("\\\\");
            } else {
                json.append(next).append(text.charAt(++at));
            }
        }
        json.append('"');
    }

    private boolean hasBareBackslash(int start, int end) {
        for (int at = start; at < end; at++) {
            if (text.charAt(at) == '\\' && lookingAt(BARE, at++)) {
                return true;
            }
        }
        return false;
    }

    /** A doubtful escape is LaTeX among other bare ones, or where no line ends and no tab stands. */
    private boolean isBare(int at, boolean careless) {
        return lookingAt(BARE, at)
                || ((careless || " $(\"".indexOf(text.charAt(at - 1)) >= 0) && lookingAt(MAYBE_BARE, at));
    }

    private boolean lookingAt(Pattern pattern, int at) {
        return matcher.usePattern(pattern).region(at, text.length()).lookingAt();
    }
}
