package dev.conclave.worker.terminal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The text on a terminal's screen. It tells each line before the line scrolls off or is cleared away, or when it is
 * asked, and again only if it has changed. So an edited command or a redrawn page reads as it last stood.
 */
final class Screen {
    private static final int LONGEST_LINE = 16 * 1024;

    private static final class Row {
        final StringBuilder text = new StringBuilder();

        /** Its line goes on in the next row. */
        boolean wraps;

        @Nullable
        String told;

        boolean isNews() {
            String now = text.toString().stripTrailing();
            return !now.isEmpty() && !now.equals(told);
        }
    }

    private final Consumer<String> lines;
    private final List<Row> rows = new ArrayList<>();

    /** The start of a line whose first rows have scrolled off. */
    private final StringBuilder begun = new StringBuilder();

    private int width;
    private int top;
    private int bottom;
    private int row;

    /** Equal to the width when the next character wraps. */
    private int column;

    private int savedRow;
    private int savedColumn;

    Screen(Size size, Consumer<String> lines) {
        this.lines = lines;
        resize(size);
    }

    int row() {
        return row;
    }

    int column() {
        return Math.min(column, width - 1);
    }

    void resize(Size size) {
        width = size.columns();
        while (rows.size() > size.rows()) {
            if (row < rows.size() - 1) {
                tellLine(List.of(rows.removeLast()), false);
            } else {
                leave(rows.removeFirst());
                row--;
            }
        }
        while (rows.size() < size.rows()) {
            rows.add(new Row());
        }
        top = 0;
        bottom = rows.size() - 1;
    }

    void put(char c) {
        if (column >= width) {
            rows.get(row).wraps = true;
            lineFeed();
            column = 0;
        }
        StringBuilder text = rows.get(row).text;
        text.repeat(' ', Math.max(0, column + 1 - text.length()));
        text.setCharAt(column++, c);
    }

    void moveTo(int toRow, int toColumn) {
        row = Math.clamp(toRow, 0, rows.size() - 1);
        column = Math.clamp(toColumn, 0, width - 1);
    }

    void saveCursor() {
        savedRow = row;
        savedColumn = column;
    }

    void restoreCursor() {
        moveTo(savedRow, savedColumn);
    }

    void lineFeed() {
        if (row == bottom) {
            scroll(top, 1);
        } else if (row < rows.size() - 1) {
            row++;
        }
    }

    void reverseLineFeed() {
        if (row == top) {
            scroll(top, -1);
        } else {
            moveTo(row - 1, column);
        }
    }

    void limitScrolling(int first, int last) {
        bottom = Math.min(last, rows.size() - 1);
        top = Math.min(first, bottom);
        moveTo(0, 0);
    }

    /** Moves the rows from that one to the bottom up, or with a negative count down. */
    void scroll(int from, int count) {
        int first = Math.clamp(from, top, bottom);
        for (int left = Math.min(Math.abs(count), rows.size()); left > 0; left--) {
            if (count > 0) {
                leave(rows.remove(first));
                rows.add(bottom, new Row());
            } else {
                tellLine(List.of(rows.remove(bottom)), false);
                rows.add(first, new Row());
            }
        }
    }

    /** Blanks part of the cursor's row. */
    void erase(int from, int to) {
        Row current = rows.get(row);
        int length = current.text.length();
        if (to >= length) {
            current.text.setLength(Math.min(from, length));
            current.wraps = false;
        } else {
            current.text.replace(from, to, " ".repeat(to - from));
        }
    }

    /** Inserts blanks at the cursor, or with a negative count deletes. */
    void shift(int count) {
        StringBuilder text = rows.get(row).text;
        if (column < text.length()) {
            text.replace(column, column + Math.max(0, -count), " ".repeat(Math.clamp(count, 0, width)));
            text.setLength(Math.min(text.length(), width));
        }
    }

    /** Blanks all from the cursor on if it is in that row, and otherwise whole rows. A redrawn row is not told again. */
    void eraseRows(int from) {
        if (from == 0) {
            tellAll();
        }
        for (int i = from; i < rows.size(); i++) {
            Row erased = rows.get(i);
            erased.text.setLength(i == row && from == row ? Math.min(column, erased.text.length()) : 0);
            erased.wraps = false;
        }
    }

    void clear() {
        tellAll();
        rows.replaceAll(_ -> new Row());
        moveTo(0, 0);
    }

    /** Tells what is new, but for the line that the cursor is in, which someone may be typing. */
    void tellSettled() {
        tell(false);
    }

    void tellAll() {
        tell(true);
    }

    private void tell(boolean all) {
        int start = 0;
        for (int end = 0; end < rows.size(); end++) {
            if (!rows.get(end).wraps || end == rows.size() - 1) {
                if (all || row < start || row > end) {
                    tellLine(rows.subList(start, end + 1), end < row);
                } else if (!begun.isEmpty()) {
                    return;
                }
                start = end + 1;
            }
        }
    }

    /** Takes a row that scrolls off the top. */
    private void leave(Row gone) {
        if (gone.wraps && begun.length() < LONGEST_LINE && (gone.isNews() || !begun.isEmpty())) {
            begun.append(gone.text);
        } else {
            tellLine(List.of(gone), true);
        }
    }

    /** A blank line counts only where the cursor has passed it, and only once. */
    private void tellLine(List<Row> parts, boolean passed) {
        if (!begun.isEmpty()
                || (passed && parts.getFirst().told == null)
                || parts.stream().anyMatch(Row::isNews)) {
            for (Row part : parts) {
                begun.append(part.text);
                part.told = part.text.toString().stripTrailing();
            }
            lines.accept(begun.toString().stripTrailing());
            begun.setLength(0);
        }
    }
}
