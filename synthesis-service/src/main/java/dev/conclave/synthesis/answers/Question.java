package dev.conclave.synthesis.answers;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** What a task tells about the form of its answers: its options, and whether it asks for a count or a yes or no. */
final class Question {
    /** A task is searched this far from each end; between them there is data, not the question. */
    private static final int EDGE = 16_000;

    static final Pattern OPTION = Pattern.compile("(?m)^ {0,4}\\(?(\\p{L})[.):] +(\\S.*)$");
    private static final Pattern POLAR = Pattern.compile("yes or no|yes/no|true or false|(?:^|[.:?!] |\n)"
            + "(?:is|are|was|were|do|does|did|has|have|can|could|should|will|would|must) (?!you )"
            + "(?![^?\n]{0,300} or )[^?\n]{1,300}\\?");
    private static final Pattern COUNT = Pattern.compile("\\bhow (?:many|much)\\b");
    private static final Pattern VERSION = Pattern.compile("\\b(?:version|release)\\b");

    private final String text;
    private final Map<String, String> options = new LinkedHashMap<>();
    private final boolean polar;
    private final boolean count;
    private final boolean version;

    Question(String task) {
        String edges = task.length() <= 2 * EDGE
                ? task
                : task.substring(0, EDGE) + "\n" + task.substring(task.length() - EDGE);
        text = Markup.withoutThousandsCommas(edges.toLowerCase(Locale.ROOT));
        OPTION.matcher(edges)
                .results()
                .forEach(option -> options.put(option.group(1).toLowerCase(Locale.ROOT), option.group(2)));
        if (options.size() < 2) {
            options.clear();
        }
        polar = options.isEmpty() && POLAR.matcher(text).find();
        count = COUNT.matcher(text).find();
        version = !count && VERSION.matcher(text).find();
    }

    /** The text of each option, by its letter in lower case. */
    Map<String, String> options() {
        return options;
    }

    boolean mentions(String words) {
        return text.contains(Markup.withoutThousandsCommas(words.toLowerCase(Locale.ROOT)));
    }

    boolean asksForYesOrNo() {
        return polar;
    }

    boolean asksForCount() {
        return count;
    }

    boolean asksForVersion() {
        return version;
    }
}
