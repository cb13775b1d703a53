package dev.conclave.cli.display;

import java.util.List;
import java.util.stream.Stream;

/** A table of any text, for commands outside this module. */
public final class Listing {
    private static final int CELL_CHARACTERS = 300;

    private Listing() {}

    /** Aligned lines that are safe to show, or none if there is no row. */
    public static List<String> of(List<String> headings, Stream<List<String>> rows, Style style) {
        var table = new Table(headings.toArray(String[]::new));
        rows.forEach(row -> table.add(
                row.stream().map(cell -> SafeText.line(cell, CELL_CHARACTERS)).toArray(String[]::new)));
        return table.lines(style);
    }
}
