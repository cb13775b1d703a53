package dev.conclave.worker.evidence;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A Rust file as its code and the tests inside it, which no pattern for paths can tell apart.
 *
 * @param tests the top-level test functions and the modules that are compiled only for tests
 */
public record RustSource(String code, String tests) {
    private static final Pattern OPENER =
            Pattern.compile("//|/\\*|\\b[bc]?r#*\"|\"|'(?:\\\\.[^']{0,8}|[^'\\\\]|[\\x80-\\xff]{2,4})'|[;(){}\\[\\]]");
    private static final Pattern TEST_ITEM =
            Pattern.compile("#\\[(?:\\w+::)?test[](]|#\\[cfg\\((?:all\\()?test[,)][^;{]*\\bmod\\s+\\w+\\s*[;{]");
    private static final Pattern END_OF_LINE = Pattern.compile("[ \\t]*;?[ \\t\\r]*\\n?");

    public static boolean isRust(String path) {
        return path.endsWith(".rs");
    }

    /** Cuts the text into its top-level items, each with the comments and attributes before it. */
    public static RustSource of(String text) {
        var code = new StringBuilder();
        var tests = new StringBuilder();
        // An item's text up to its body, with no comments or literals.
        var head = new StringBuilder();
        Matcher token = OPENER.matcher(text);
        int start = 0;
        int depth = 0;
        boolean inBody = false;
        for (int at = 0; at < text.length() && token.find(at); ) {
            String found = token.group();
            if (!inBody) {
                head.append(text, at, token.start()).append(found.length() == 1 ? found : "");
            }
            at = endOf(found, text, token.end());
            depth += "({[".contains(found) ? 1 : ")}]".contains(found) ? -1 : 0;
            inBody |= found.equals("{");
            boolean belongsToFile = (found.equals("]") && head.indexOf("#![") >= 0)
                    || (found.startsWith("/") && text.startsWith("!", token.end()));
            if (depth == 0 && (found.equals(";") || found.equals("}") || belongsToFile)) {
                Matcher rest = END_OF_LINE.matcher(text).region(at, text.length());
                at = rest.lookingAt() ? rest.end() : at;
                // A macro must be declared before its use, so its module cannot move to the end of the file.
                boolean isTest = TEST_ITEM.matcher(head).find() && head.indexOf("macro_use") < 0;
                (isTest ? tests : code).append(text, start, at);
                start = at;
                head.setLength(0);
                inBody = false;
            }
        }
        return new RustSource(code.append(text, start, text.length()).toString(), tests.toString());
    }

    /** The text of a file with this code and those tests. */
    public String withTests(String others) {
        return code + (code.endsWith("\n") || others.isEmpty() ? "" : "\n") + others;
    }

    /** Where the comment or the literal that this opens is over. */
    private static int endOf(String opener, String text, int from) {
        if (opener.equals("//")) {
            int lineBreak = text.indexOf('\n', from);
            return lineBreak < 0 ? text.length() : lineBreak;
        }
        if (opener.equals("/*")) {
            int at = from;
            for (int open = 1; open > 0 && at < text.length(); ) {
                int step = text.startsWith("/*", at) ? 1 : text.startsWith("*/", at) ? -1 : 0;
                open += step;
                at += step == 0 ? 1 : 2;
            }
            return at;
        }
        if (opener.equals("\"")) {
            int at = from;
            while (at < text.length() && text.charAt(at) != '"') {
                at += text.charAt(at) == '\\' ? 2 : 1;
            }
            return Math.min(at + 1, text.length());
        }
        if (opener.endsWith("\"")) {
            String closer = "\"" + opener.replaceAll("[^#]", "");
            int at = text.indexOf(closer, from);
            return at < 0 ? text.length() : at + closer.length();
        }
        return from;
    }
}
