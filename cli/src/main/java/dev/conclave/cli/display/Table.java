package dev.conclave.cli.display;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Aligned columns under a heading. A column in which every cell is empty is left out. */
final class Table {
    private final List<String> headings;
    private final List<List<String>> rows = new ArrayList<>();

    Table(String... headings) {
        this.headings = List.of(headings);
    }

    /** Adds a row of cells that are already safe to show. */
    void add(String... cells) {
        rows.add(List.of(cells));
    }

    List<String> lines(Style style) {
        int[] widths = IntStream.range(0, headings.size()).map(this::width).toArray();
        var lines = new ArrayList<String>();
        if (!rows.isEmpty()) {
            lines.add(style.dim(line(headings, widths)));
            rows.forEach(row -> lines.add(line(row, widths)));
        }
        return lines;
    }

    private int width(int column) {
        int widest = rows.stream()
                .mapToInt(row -> Style.width(row.get(column)))
                .max()
                .orElse(0);
        return widest == 0 ? 0 : Math.max(widest, headings.get(column).length());
    }

    private static String line(List<String> cells, int[] widths) {
        var line = new StringJoiner("  ");
        for (int column = 0; column < widths.length; column++) {
            if (widths[column] > 0) {
                line.add(Style.padded(cells.get(column), widths[column]));
            }
        }
        return line.toString().stripTrailing();
    }
}
