package dev.conclave.gateway.pages;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jsoup.nodes.Element;

/** Writes a table so that every cell stays under its heading. One that spans rows or columns is repeated in each. */
final class MarkdownTable {
    private static final int MAX_SPAN = 100;

    /** A cell that reaches down to, but not into, that row. */
    private record Span(String text, int untilRow) {}

    private MarkdownTable() {}

    /** Others only arrange the page, and their cells are read one after another. */
    static boolean holdsData(Element table) {
        return !table.attr("role").matches("presentation|none")
                && table.select("table").size() == 1
                && (table.selectFirst("th") != null || table.selectFirst("pre, h1, h2, h3, ul ul") == null)
                && rowsOf(table).stream().anyMatch(row -> cellsOf(row).size() > 1);
    }

    static String write(Element table, int limit) {
        List<Element> rows = rowsOf(table);
        var grid = new ArrayList<List<String>>();
        var spans = new TreeMap<Integer, Span>();
        long size = 0;
        for (int row = 0; row < rows.size() && size <= limit; row++) {
            List<String> cells = layOut(rows.get(row), row, spans, limit);
            size += cells.stream().mapToLong(text -> text.length() + 3).sum();
            grid.add(cells);
        }
        int width = grid.stream().mapToInt(List::size).max().orElse(0);
        if (!isHeading(rows.getFirst())) {
            grid.addFirst(List.of());
        }
        grid.add(1, Collections.nCopies(width, "---"));
        var written = new StringBuilder();
        for (int row = 0; row < grid.size() && written.length() <= limit; row++) {
            List<String> cells = grid.get(row);
            for (int column = 0; column < width && written.length() <= limit; column++) {
                written.append("| ")
                        .append(column < cells.size() ? cells.get(column) : "")
                        .append(' ');
            }
            written.append("|\n");
        }
        return written.toString();
    }

    /** The row's texts by column. The spans are those from above, and become those that go on below. */
    private static List<String> layOut(Element row, int number, Map<Integer, Span> spans, int limit) {
        spans.values().removeIf(span -> span.untilRow() <= number);
        int column = 0;
        for (Element cell : cellsOf(row)) {
            var span = new Span(textOf(cell, limit), number + spanOf(cell, "rowspan"));
            for (int left = spanOf(cell, "colspan"); left > 0 && column <= limit; column++) {
                left -= spans.putIfAbsent(column, span) == null ? 1 : 0;
            }
        }
        var texts = new ArrayList<String>();
        spans.forEach((at, span) -> {
            texts.addAll(Collections.nCopies(at - texts.size(), ""));
            texts.add(span.text());
        });
        return texts;
    }

    private static String textOf(Element cell, int limit) {
        String text = MarkdownWriter.write(cell, limit).replace("|", "\\|").replaceAll("\\n\\s*", "<br>");
        // A tick is often a picture with no words, and must not read as an empty cell.
        Element icon = text.isEmpty() ? cell.selectFirst("img[src], svg, i[class], span[class]") : null;
        if (icon == null) {
            return text;
        }
        String name = icon.hasAttr("src") ? icon.attr("src").replaceFirst("(?s).*/", "") : icon.className();
        return name.matches("[\\w .-]{1,80}") ? "[icon: " + name + "]" : "[icon]";
    }

    private static boolean isHeading(Element row) {
        return row.parentNameIs("thead")
                || cellsOf(row).stream().allMatch(cell -> cell.nameIs("th") || !cell.hasText());
    }

    private static int spanOf(Element cell, String attribute) {
        String given = cell.attr(attribute).strip();
        return given.matches("[0-9]{1,9}") ? Math.clamp(Integer.parseInt(given), 1, MAX_SPAN) : 1;
    }

    /** A browser shows the head first and the foot last, wherever they stand. */
    private static List<Element> rowsOf(Element table) {
        return Stream.of("> thead > tr", "> tbody > tr", "> tfoot > tr")
                .flatMap(part -> table.select(part).stream())
                .toList();
    }

    private static List<Element> cellsOf(Element row) {
        return row.children().stream()
                .filter(cell -> cell.nameIs("td") || cell.nameIs("th"))
                .toList();
    }
}
