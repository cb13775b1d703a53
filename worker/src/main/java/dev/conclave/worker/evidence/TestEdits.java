package dev.conclave.worker.evidence;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Tells an edit that only adds to a file of tests from one that may weaken what was there. It knows no language, only
 * the habits that the common ones share, and in doubt an edit weakens.
 */
public final class TestEdits {
    private static final int LINE_CHARACTERS = 2000;
    private static final Pattern TOKEN = Pattern.compile("\\w+|\\S");
    private static final Pattern COMMENT = Pattern.compile("\\s*(?:$|#(?:\\s|$)|//(?!go:)|\\*(?:\\s|$))");
    private static final Pattern IMPORT = Pattern.compile(
            "^\\s*(?:import\\b|from\\s+\\S+\\s+import\\b|(?:pub\\s+)?use\\s|using\\s|}\\s*from\\s)|=\\s*require\\(");
    private static final Pattern ASSERTION = Pattern.compile("(?i)assert|expect|should|\\brequire\\.");

    /** Opens a function or a test. */
    private static final Pattern DECLARATION = Pattern.compile(
            "\\b(?:def|fn|func|function|class|void)\\b|=>"
                    + "|\\b(?:it|test|describe)(?:\\.\\w+)*\\s*[('\"`]|\\w\\(\\)\\s*\\{|\\b(?:private|static|public)\\s[^=;]*\\(");

    /** Switches off the test that follows it. */
    private static final Pattern SKIPS_NEXT = Pattern.compile(
            "^\\s*(?:@[\\w.]*(?:skip|xfail|expectedFailure|Disabled|Ignore)|#\\[(?:ignore|should_panic|cfg\\((?!test)))");

    /** Leaves the test that it is in. */
    private static final Pattern LEAVES = Pattern.compile(
            "\\breturn\\b|(?i:\\b(?:skip|xfail)\\w*\\s*\\()|\\bassume\\w*\\(|^\\s*(?:try\\b|if\\s*\\(?(?i:false|0)\\b)");

    /** Switches off other tests, wherever it stands. */
    private static final Pattern DISABLES_OTHERS = Pattern.compile("\\.only\\b|^\\s*f(?:it|describe)\\("
            + "|\\b_?[eE]xit\\s*\\(?\\s*0|^\\s*(?:exit|true|set \\+e)\\s*$|^pytestmark\\b|^//go:build|\\b__test__\\b|collect_ignore"
            + "|\\bpytest_(?:collection_modifyitems|ignore_collect|runtest_\\w+|sessionfinish)\\b|\\bfunc TestMain\\(");

    private static final Pattern PYTHON_TEST = Pattern.compile("(?m)^def (test\\w*)");

    private TestEdits() {}

    public static boolean onlyAdd(String before, List<Hunk> hunks) {
        List<String> added =
                hunks.stream().flatMap(hunk -> hunk.added().stream()).toList();
        Set<String> oldTests = pythonTests(before);
        boolean shadows = hunks.stream()
                .filter(hunk -> hunk.removed().isEmpty())
                .anyMatch(hunk -> !Collections.disjoint(oldTests, pythonTests(String.join("\n", hunk.added()))));
        return !shadows
                && hunks.stream()
                        .allMatch(hunk -> keepsWhatItRemoves(hunk, added) && !disables(hunk) && !commentsOut(hunk));
    }

    /** Whether these lines test anything, in a file whose name does not say so. */
    public static boolean addAssertions(List<Hunk> hunks) {
        return hunks.stream().flatMap(hunk -> hunk.added().stream()).anyMatch(line -> finds(ASSERTION, line));
    }

    /** A line may be laid out anew, an import may grow or move, and a list of cases may gain items. */
    private static boolean keepsWhatItRemoves(Hunk hunk, List<String> addedAnywhere) {
        List<String> removed = withoutComments(hunk.removed());
        List<String> old =
                tokens(removed.stream().filter(line -> !finds(IMPORT, line)).toList());
        List<String> imported =
                tokens(removed.stream().filter(line -> finds(IMPORT, line)).toList());
        List<String> fresh = tokens(withoutComments(hunk.added()));
        boolean importsKept = imported.isEmpty()
                || Set.copyOf(fresh).containsAll(words(imported))
                || Set.copyOf(tokens(addedAnywhere.stream()
                                .filter(line -> finds(IMPORT, line))
                                .toList()))
                        .containsAll(words(imported))
                || (fresh.contains("*") && hunk.added().stream().anyMatch(line -> finds(IMPORT, line)));
        boolean asserts = removed.stream().anyMatch(line -> finds(ASSERTION, line));
        return importsKept && (old.isEmpty() || standsWhole(old, hunk.added()) || (!asserts && gainsItems(old, fresh)));
    }

    /** Whether some of the lines have just these tokens, but for commas. */
    private static boolean standsWhole(List<String> old, List<String> lines) {
        String wanted = String.join(" ", withoutCommas(old));
        List<String> each = withoutComments(lines).stream()
                .map(line -> String.join(" ", withoutCommas(tokens(List.of(line)))))
                .filter(line -> !line.isEmpty())
                .toList();
        for (int first = 0; first < each.size(); first++) {
            String joined = each.get(first);
            for (int next = first + 1; next < each.size() && wanted.startsWith(joined + " "); next++) {
                joined += " " + each.get(next);
            }
            if (joined.equals(wanted)) {
                return true;
            }
        }
        return wanted.isEmpty();
    }

    /** Whether the tokens differ by one inserted run that a comma sets off, at either of its ends. */
    private static boolean gainsItems(List<String> old, List<String> fresh) {
        int extra = fresh.size() - old.size();
        if (extra <= 0) {
            return false;
        }
        int prefix = 0;
        while (prefix < old.size() && old.get(prefix).equals(fresh.get(prefix))) {
            prefix++;
        }
        int split = old.size();
        while (split > 0 && old.get(split - 1).equals(fresh.get(split - 1 + extra))) {
            split--;
        }
        for (; split <= prefix; split++) {
            if (fresh.get(split).equals(",") || fresh.get(split + extra - 1).equals(",")) {
                return true;
            }
        }
        return false;
    }

    /** A skip or an early return is harmless only in a function that the same lines declare. */
    private static boolean disables(Hunk hunk) {
        Set<String> kept = hunk.removed().stream().map(String::strip).collect(Collectors.toSet());
        List<String> lines = withoutComments(hunk.added()).stream()
                .filter(line -> !kept.contains(line.strip()))
                .toList();
        boolean declared = false;
        boolean skipPending = false;

        for (String line : lines) {
            boolean skips = finds(SKIPS_NEXT, line);
            boolean declares = finds(DECLARATION, line);
            declared |= declares;
            skipPending = skips || (skipPending && !declares);
            if (finds(DISABLES_OTHERS, line) || (!declared && !skips && finds(LEAVES, line))) {
                return true;
            }
        }
        return skipPending;
    }

    /** Whether a comment or a long string that the lines open runs on over old ones. */
    private static boolean commentsOut(Hunk hunk) {
        return openComments(hunk.added()) > openComments(hunk.removed())
                || (tripleQuotes(hunk.added()) + tripleQuotes(hunk.removed())) % 2 == 1;
    }

    private static int openComments(List<String> lines) {
        return lines.stream()
                .mapToInt(line -> (line.stripLeading().startsWith("/*") ? 1 : 0) - (line.contains("*/") ? 1 : 0))
                .sum();
    }

    private static int tripleQuotes(List<String> lines) {
        return lines.stream()
                .mapToInt(line -> line.split("\"\"\"|'''", -1).length - 1)
                .sum();
    }

    private static Set<String> pythonTests(String text) {
        return PYTHON_TEST.matcher(text).results().map(found -> found.group(1)).collect(Collectors.toSet());
    }

    private static List<String> withoutComments(List<String> lines) {
        return lines.stream().filter(line -> !COMMENT.matcher(line).lookingAt()).toList();
    }

    private static List<String> tokens(List<String> lines) {
        return lines.stream()
                .flatMap(line -> TOKEN.matcher(line).results())
                .map(MatchResult::group)
                .toList();
    }

    private static List<String> withoutCommas(List<String> tokens) {
        return tokens.stream().filter(token -> !token.equals(",")).toList();
    }

    private static List<String> words(List<String> tokens) {
        return tokens.stream()
                .filter(token -> Character.isJavaIdentifierPart(token.charAt(0)))
                .toList();
    }

    private static boolean finds(Pattern pattern, String line) {
        return pattern.matcher(line)
                .region(0, Math.min(line.length(), LINE_CHARACTERS))
                .find();
    }
}
