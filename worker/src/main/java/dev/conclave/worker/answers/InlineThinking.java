package dev.conclave.worker.answers;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A reply, apart from the thinking that many open models put at its start when their server does not take it out.
 *
 * @param thinking empty if there was none
 */
public record InlineThinking(String thinking, String text) {
    private static final String NAME = "(?:think|thinking|thought|seed:think)";
    private static final Pattern OPENING = Pattern.compile("(?i)\\s*(?:<" + NAME + ">|\\[think]|◁think▷)");
    private static final Pattern CLOSING = Pattern.compile("(?i)</" + NAME + ">|\\[/think]|◁/think▷");

    public static InlineThinking of(String reply) {
        var thinking = new StringBuilder();
        int start = 0;
        Matcher opening = OPENING.matcher(reply);
        Matcher closing = CLOSING.matcher(reply);
        while (opening.region(start, reply.length()).lookingAt()) {
            boolean closed = closing.find(opening.end());
            thinking.append(reply, opening.end(), closed ? closing.start() : reply.length())
                    .append('\n');
            start = closed ? closing.end() : reply.length();
        }
        // A chat template may have opened the thinking in the prompt, so that only its end is in the reply.
        if (start == 0 && closing.find(0) && !isMentioned(reply, closing)) {
            thinking.append(reply, 0, closing.start());
            start = closing.end();
        }
        return new InlineThinking(
                thinking.toString().strip(),
                start == 0 ? reply : reply.substring(start).strip());
    }

    /** Whether the reply speaks of the tag: after its opening one, in code or quotes, or as a word of a sentence. */
    private static boolean isMentioned(String reply, Matcher tag) {
        String before = reply.substring(0, tag.start());
        String line = before.substring(before.lastIndexOf('\n') + 1);
        String after = reply.substring(tag.end(), Math.min(reply.length(), tag.end() + 2));
        return before.contains(tag.group().replace("/", ""))
                || isOpen(before, "```")
                || isOpen(line, "`")
                || isOpen(line, "\"")
                || (line.endsWith(" ") && after.matches("(?s) \\p{Ll}|[.,;].?|"));
    }

    private static boolean isOpen(String text, String mark) {
        boolean open = false;
        for (int at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + mark.length())) {
            open = !open;
        }
        return open;
    }
}
