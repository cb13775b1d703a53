package dev.conclave.synthesis.answers;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds where a text announces its final answer. The last announcement counts, since a writer may correct itself. */
final class FinalAnswerFinder {
    private static final String COLON =
            "(?:[*_]{0,3}|</b>|</strong>|}) ?[:：](?:(?:[*_]{1,3}|})(?=\\s)|</b>|</strong>)?";

    /** What may stand before a label on its line: a heading's, a quote's or a list's mark, and emoji. */
    private static final String LEAD =
            "(?:#{1,6} |[-*>•] |[\\p{So}→][\\x{FE0F}\\x{200D}\\x{1F3FB}-\\x{1F3FF}]{0,2} ?){0,4}";

    private static final String EMPHASIS = "(?:(?<emphasis>[*_]{1,3})|<b>|<strong>|\\\\textbf\\{)?";

    /** "The answer is", within a sentence. */
    private static final String PHRASE = String.join(
            "|",
            "(?:\\b(?:the|my|our) (?:(?:final|correct|right|best|closest|most \\w{1,12}) )?|^(?:final |correct )?)"
                    + "answer(?: to (?:the|this|your) question)? (?:is|(?:would|must|should) be)\\b(?:" + COLON + ")?",
            "\\bthe (?:correct|best|closest) (?:option|choice) is\\b(?:" + COLON + ")?",
            "\\bI(?:'d| would| will)? (?:choose|pick|go with)(?= (?:option )?[(*]{0,3}(?-i:[A-Z])[)*.]{0,4}$)",
            "\\b(?:la respuesta es|la réponse est|die antwort (?:ist|lautet)|a resposta é) ?:?(?=\\s)",
            "答案是：?");

    /** "Answer:", at the start of a line or a sentence, or as a heading. */
    private static final String LABEL = "(?:^" + LEAD + "|(?<=[.!,] ))" + EMPHASIS + "(?:\\p{So}\\x{FE0F}? )?(?:my )?"
            + "(?:final answer[*_]{0,3} [-–—=→](?= )|(?:final |correct )?"
            + "(?:answer|verdict|respuesta|réponse|antwort|resposta|ответ|答案)(?:" + COLON + "|[*_]{0,3}$))";

    /** "A: 42" and "#### 42" have other uses too, so they count only on a short last line. */
    private static final String LAST_LINE =
            "^(?:(?-i:A):(?=(?: {1,3}\\S{1,60}){1,3}\\z)|####(?= {1,3}[-$]?\\d[\\d,./]{0,40}\\z))";

    private static final Pattern ANNOUNCEMENT = Pattern.compile(
            "(?<phrase>" + PHRASE + ")|(?<label>" + LABEL + ")|(?<lastLine>" + LAST_LINE
                    + ")|(?<tag><answer>)|(?<box>\\\\boxed\\{)",
            Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.MULTILINE);
    private static final Pattern DOUBT = Pattern.compile("(?i)(?:\\b(?:not|never|if|whether|unless|doubt|hope|suppose"
            + "|assume|assuming|might|claims?|says?)\\b|n['’]t\\b)[^.,;:!?\n]*\\z|(?:[(=] ?f?[\"'`]|//|/\\*)[^\n]*\\z");
    private static final Pattern LIST_OF_PARTS = Pattern.compile("(?m)^(?:[AB]:|Q\\d{1,3}\\b)");
    private static final int CONTEXT = 80;

    /** A text is searched this far from each end, which is where a conclusion stands. */
    private static final int EDGE = 32_000;

    /** A text with more announcements than this is a collection of answers, with no one final answer. */
    private static final int MAX_ANNOUNCEMENTS = 64;

    /**
     * @param text from the announced answer onwards
     * @param exact whether the text is known to end where the answer does
     */
    record Statement(String text, boolean exact) {}

    private FinalAnswerFinder() {}

    static Optional<Statement> last(String text, Question question) {
        String prose = CodeFences.mask(text);
        List<MatchResult> all =
                announcements(prose).limit(MAX_ANNOUNCEMENTS + 1).toList();
        List<MatchResult> found =
                all.stream().filter(match -> isMeant(prose, match)).toList();
        if (found.isEmpty() || all.size() > MAX_ANNOUNCEMENTS) {
            return Optional.empty();
        }
        MatchResult last = found.getLast();
        // An answer in parts has a label or a box for each. A task with options has one answer, however it is shown.
        boolean concludes = !question.options().isEmpty()
                || before(prose, last.end()).toLowerCase(Locale.ROOT).contains("final answer");
        if (last.group("box") != null) {
            return boxes(text, concludes ? List.of(last) : ofKind(found, "box"));
        }
        String rest = afterEmphasis(last, text.substring(last.end())).strip();
        if (last.group("tag") != null) {
            int end = rest.indexOf("</answer>");
            return end < 0 || ofKind(found, "tag").size() > 1
                    ? Optional.empty()
                    : Optional.of(new Statement(rest.substring(0, end).strip(), true));
        }
        boolean inParts = last.group("label") != null
                ? ofKind(found, "label").size() > 1
                : last.group("lastLine") != null
                        && LIST_OF_PARTS.matcher(prose).region(0, last.start()).find();
        return rest.isEmpty() || (inParts && !concludes) ? Optional.empty() : Optional.of(new Statement(rest, false));
    }

    /** Emphasis that opens before a label may close only after the answer. */
    private static String afterEmphasis(MatchResult label, String rest) {
        String opening = label.group("emphasis");
        if (opening == null) {
            return rest;
        }
        String closing = new StringBuilder(opening).reverse().toString();
        boolean closed = label.group().indexOf(closing, label.end("emphasis") - label.start()) >= 0;
        int at = closed ? -1 : rest.indexOf(closing);
        return at < 0 || rest.lastIndexOf('\n', at) >= 0
                ? rest
                : rest.substring(0, at) + rest.substring(at + closing.length());
    }

    private static Stream<MatchResult> announcements(String prose) {
        if (prose.length() <= 2 * EDGE) {
            return ANNOUNCEMENT.matcher(prose).results();
        }
        return IntStream.of(0, prose.length() - EDGE)
                .boxed()
                .flatMap(start -> ANNOUNCEMENT
                        .matcher(prose)
                        .region(start, start + EDGE)
                        .useTransparentBounds(true)
                        .useAnchoringBounds(false)
                        .results());
    }

    /** "I doubt that the answer is B" announces nothing, and nor does a string or a comment in code. */
    private static boolean isMeant(String prose, MatchResult match) {
        if (match.group("box") != null) {
            return !before(prose, match.start()).matches("(?s).*\\bnot [\\\\($ ]*");
        }
        return match.group("phrase") == null
                || !DOUBT.matcher(before(prose, match.start())).find();
    }

    private static String before(String text, int index) {
        return text.substring(Math.max(0, index - CONTEXT), index);
    }

    private static List<MatchResult> ofKind(List<MatchResult> found, String kind) {
        return found.stream().filter(match -> match.group(kind) != null).toList();
    }

    private static Optional<Statement> boxes(String text, List<MatchResult> boxes) {
        var contents = new LinkedHashSet<String>();
        for (MatchResult box : boxes) {
            int depth = 1;
            int end = box.end();
            while (depth > 0 && end < Math.min(text.length(), box.end() + Markup.SHORT)) {
                char next = text.charAt(end++);
                depth += next == '{' ? 1 : next == '}' ? -1 : 0;
            }
            if (depth > 0) {
                return Optional.empty();
            }
            contents.add(text.substring(box.end(), end - 1).strip());
        }
        return Optional.of(new Statement(String.join("; ", contents), true));
    }
}
