package dev.conclave.worker.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;

/** Splits a stream into lines of bounded size. Bytes that are not UTF-8 become U+FFFD. */
final class LineReader {
    private final int limit;
    private final Consumer<Line> lines;
    private ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private boolean truncated;

    LineReader(int limit, Consumer<Line> lines) {
        this.limit = limit;
        this.lines = lines;
    }

    void accept(byte[] chunk, int length) {
        int start = 0;
        for (int i = 0; i < length; i++) {
            if (chunk[i] == '\n') {
                keep(chunk, start, i);
                emit();
                start = i + 1;
            }
        }
        keep(chunk, start, length);
    }

    /** Passes on a last line that has no ending. */
    void finish() {
        if (pending.size() > 0) {
            emit();
        }
    }

    private void keep(byte[] chunk, int from, int to) {
        int kept = Math.min(to - from, limit - pending.size());
        pending.write(chunk, from, kept);
        truncated |= kept < to - from;
    }

    private void emit() {
        String text = pending.toString(UTF_8);
        Line line = truncated
                ? new Line(text + " [cut at limits.output_line_bytes (" + limit + ")]", true)
                : new Line(text.endsWith("\r") ? text.substring(0, text.length() - 1) : text, false);
        pending = new ByteArrayOutputStream();
        truncated = false;
        lines.accept(line);
    }
}
