package dev.conclave.synthesis.answers;

import java.text.Normalizer;
import java.util.List;
import java.util.regex.Pattern;

/** Takes Markdown, LaTeX and closing punctuation off a short answer, and leaves every sign that has a meaning. */
final class Markup {
    /** The longest text that is taken for a value rather than for a piece of writing. */
    static final int SHORT = 400;

    private record Rewrite(Pattern pattern, String replacement) {
        Rewrite(String pattern, String replacement) {
            this(Pattern.compile(pattern), replacement);
        }
    }

    private static final List<Rewrite> REWRITES = List.of(
            new Rewrite("\\h+", " "),
            new Rewrite("(?<![\\w*/)])\\*\\*(?=[^\\s/])([^*]+)\\*\\*(?![\\w(])", "$1"),
            // What is left of emphasis or a formula that opened before "the answer is".
            new Rewrite("^([^*]*[^*/])\\*\\*$", "$1"),
            new Rewrite("^([^{}]*)}\\s*\\\\[\\])]$", "$1"),
            new Rewrite("^\\\\[\\[(]|\\\\[\\])]$", ""),
            new Rewrite("\\{,}", ","),
            new Rewrite("\\\\(?:boxed|text|textbf|mathrm|mathbf)\\{([^{}]*)}", "$1"),
            new Rewrite("(?<=\\d)(?=\\\\[dt]?frac)", " "),
            new Rewrite("\\\\[dt]?frac\\{(-?\\d+)}\\{(\\d+)}", "$1/$2"),
            new Rewrite("\\^\\{(-?\\d+)}", "^$1"),
            new Rewrite("\\^\\{?\\\\circ}?", "°"),
            new Rewrite("\\\\times\\b", "×"),
            new Rewrite("\\\\[,; ]", " "),
            new Rewrite("\\\\([$%])", "$1"),
            new Rewrite("−", "-"),
            new Rewrite("’", "'"),
            new Rewrite("^(\\$\\$|[$*`\"'])((?:(?!\\1).)+)\\1$", "$2"),
            new Rewrite("^[“«「]([^“«「]+)[”»」]$", "$1"),
            new Rewrite("(?<=[^.\\s/])[.。]$|(?<=\\p{L}{2})[!！]+$", ""));

    private Markup() {}

    /** The text must be no longer than {@link #SHORT}. */
    static String plain(String text) {
        String plain = Normalizer.normalize(text, Normalizer.Form.NFC).strip();
        String before;
        do {
            before = plain;
            for (Rewrite rewrite : REWRITES) {
                plain = rewrite.pattern()
                        .matcher(plain)
                        .replaceAll(rewrite.replacement())
                        .strip();
            }
        } while (!plain.equals(before));
        return plain;
    }
}
