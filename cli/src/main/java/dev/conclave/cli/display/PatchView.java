package dev.conclave.cli.display;

import java.util.List;
import java.util.regex.Pattern;

/** A patch for a terminal. */
public final class PatchView {
    private PatchView() {}

    /** An escape sequence is shown, not dropped: it is part of the code under review. */
    public static List<String> lines(String patch, Style style) {
        return Pattern.compile("\r?\n")
                .splitAsStream(patch)
                .map(line -> paint(SafeText.block(line.replace('\033', '␛').replace('\r', '␍')), style))
                .toList();
    }

    private static String paint(String line, Style style) {
        if (line.startsWith("diff --git ")) {
            return style.bold(line);
        }
        return switch (line.isEmpty() ? ' ' : line.charAt(0)) {
            case '+' -> style.good(line);
            case '-' -> style.bad(line);
            case '@' -> style.accent(line);
            default -> line;
        };
    }
}
