package dev.conclave.synthesis.answers;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Markdown's code fences. */
final class CodeFences {
    private static final Pattern FENCE = Pattern.compile("(?m)^ {0,3}(`{3,12}|~{3,12})([^`\n]{0,40})$");
    private static final Pattern LEAD_IN =
            Pattern.compile("(?i)(?:(?:sure|certainly|ok)[,.!] )?here(?:'s| is| are) [^\n]{0,100}[:.]");

    /** A block runs from start to end, fences included, and its code from codeStart to codeEnd. */
    private record Block(int start, int codeStart, int codeEnd, int end) {}

    private CodeFences() {}

    /** The code of a text that is one block, with at most a line such as "Here is the function:" before it. */
    static Optional<String> soleBlock(String text) {
        List<Block> blocks = blocks(text);
        if (blocks.size() != 1 || blocks.getFirst().end() < text.length()) {
            return Optional.empty();
        }
        Block block = blocks.getFirst();
        String before = text.substring(0, block.start()).strip();
        return before.isEmpty() || LEAD_IN.matcher(before).matches()
                ? Optional.of(text.substring(block.codeStart(), block.codeEnd()).strip())
                : Optional.empty();
    }

    /** The text with each block blanked out, at the same length, so that nothing is found inside code. */
    static String mask(String text) {
        char[] masked = text.toCharArray();
        blocks(text).forEach(block -> Arrays.fill(masked, block.start(), block.end(), '`'));
        return new String(masked);
    }

    private static List<Block> blocks(String text) {
        var blocks = new ArrayList<Block>();
        Matcher fence = FENCE.matcher(text);
        while (fence.find()) {
            int start = fence.start();
            int codeStart = fence.end();
            String opening = fence.group(1);
            boolean closed = false;
            while (!closed && fence.find()) {
                closed = fence.group(1).startsWith(opening) && fence.group(2).isBlank();
            }
            if (!closed) {
                blocks.add(new Block(start, codeStart, text.length(), text.length()));
                break;
            }
            blocks.add(new Block(start, codeStart, fence.start(), fence.end()));
        }
        return blocks;
    }
}
