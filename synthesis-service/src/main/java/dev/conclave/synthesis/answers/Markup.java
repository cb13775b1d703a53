package dev.conclave.synthesis.answers;

import java.text.Normalizer;
import java.util.List;
import java.util.regex.Pattern;

/** Takes Markdown, LaTeX and closing punctuation off a short answer, and leaves every sign that has a meaning. */
final class Markup {
    /** The longest text that is taken for a value rather than for a piece of writing. */
    static final int SHORT = 400;

    record Rewrite(Pattern pattern, String replacement) {
        Rewrite(String pattern, String replacement) {
            this(Pattern.compile(pattern), replacement);
        }

        String applyTo(String text) {
            return pattern.matcher(text).replaceAll(replacement);
        }
    }

    /** Signs that only point at an answer. A cross or a warning says something about it, and stays. */
    private static final String ORNAMENT = "[✅✔✓☑🎯👉➡🏁💡📌🎉⭐✨🔹🟢][\\x{FE0F}\\x{1F3FB}-\\x{1F3FF}]?";

    private static final Pattern THOUSANDS = Pattern.compile("(?<=^|[\\s\\p{Sc}])[1-9]\\d{0,2}(?:,\\d{3})+(?!,?\\d)");
    private static final Pattern WORD = Pattern.compile("\\p{L}{2} \\S| \\p{L}{2}");

    private static final List<Rewrite> REWRITES = List.of(
            new Rewrite("\\h+", " "),
            new Rewrite("^" + ORNAMENT + "(?= ?\\S)|(?<=\\S ?)" + ORNAMENT + "$", ""),
            new Rewrite("^_{1,3}([^_]*\\d[^_]*|\\p{Lu})_{1,3}$|^\\*\\*\\*([^*]+)\\*\\*\\*$", "$1$2"),
            new Rewrite("(?<![\\w*/)])\\*\\*(?=[^\\s/])([^*]+)\\*\\*(?![\\w(])", "$1"),
            // What is left of emphasis or a formula that opened before "the answer is".
            new Rewrite("^([^*]*[^*/])\\*\\*$", "$1"),
            new Rewrite("^([^{}]*)}\\s*\\\\[\\])]$", "$1"),
            new Rewrite("^\\\\[\\[(]|\\\\[\\])]$", ""),
            new Rewrite("\\{,}", ","),
            new Rewrite("\\\\(?:boxed|text|textbf|mathrm|mathbf)\\{([^{}]*)}", "$1"),
            new Rewrite("(?<=\\d)(?=\\\\[dt]?frac)", " "),
            new Rewrite("^- (?=\\\\[dt]?frac)", "-"),
            new Rewrite("\\\\[dt]?frac ?(\\d) ?(\\d)", "\\\\frac{$1}{$2}"),
            new Rewrite("\\\\[dt]?frac\\{(-?\\d+)}\\{(\\d+)}(?![\\w(]|\\\\(?:sqrt|pi))", "$1/$2"),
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
                plain = rewrite.applyTo(plain).strip();
            }
        } while (!plain.equals(before));
        return plain;
    }

    /** A sentence with 1,229 written as 1229. Outside a sentence, such a comma may part two values. */
    static String withoutThousandsCommas(String text) {
        return WORD.matcher(text).find()
                ? THOUSANDS.matcher(text).replaceAll(number -> number.group().replace(",", ""))
                : text;
    }
}
