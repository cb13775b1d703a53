package dev.conclave.runapi.batches;

import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.csv.CsvSchema;

/** Splits a file of tasks into one JSON value for each, whether it is JSON Lines, a JSON array, or CSV. */
final class TaskRows {
    /** Gets the rows in order. Lines count from 1. */
    interface Sink {
        void row(int line, JsonNode task);

        void fault(int line, String message);
    }

    private record Cells(int line, List<String> texts) {}

    private static final String METADATA = "metadata.";
    private static final List<String> COLUMNS = List.of("task", "id", "context", "expected");

    /** A spreadsheet may have a title above its header. */
    private static final int HEADER_WITHIN_LINES = 10;

    private TaskRows() {}

    static void read(String text, Sink sink) {
        String start = Texts.head(text.stripLeading(), 1);
        if (start.equals("[")) {
            readArray(text, sink);
        } else if (start.equals("{")) {
            readLines(text, sink);
        } else if (!start.isEmpty()) {
            readTable(text, sink);
        }
    }

    private static void readLines(String text, Sink sink) {
        int number = 0;
        for (var lines = text.lines().iterator(); lines.hasNext(); ) {
            String line = lines.next();
            number++;
            try {
                if (!line.isBlank()) {
                    sink.row(number, BoundedParsers.JSON.readTree(line));
                }
            } catch (JacksonException e) {
                sink.fault(number, "is not one JSON object; write each task on a line of its own. " + reasonOf(e));
            }
        }
    }

    private static void readArray(String text, Sink sink) {
        ObjectReader items = BoundedParsers.JSON.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        try (JsonParser parser = BoundedParsers.JSON.createParser(text)) {
            try {
                parser.nextToken();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    sink.row(parser.currentTokenLocation().getLineNr(), items.readTree(parser));
                }
                if (parser.nextToken() != null) {
                    sink.fault(parser.currentTokenLocation().getLineNr(), "follows the array of tasks; remove it");
                }
            } catch (JacksonException e) {
                sink.fault(parser.currentLocation().getLineNr(), "is not valid JSON. " + reasonOf(e));
            }
        }
    }

    /** The separator is the one under which a line near the top has a column named task. */
    private static void readTable(String text, Sink sink) {
        List<String> top = text.lines().limit(HEADER_WITHIN_LINES).toList();
        for (int above = 0; above < top.size(); above++) {
            for (char separator : new char[] {',', ';', '\t'}) {
                Optional<List<String>> header = headerIn(top.get(above), separator);
                if (header.isPresent()) {
                    if (checkColumns(header.get(), above + 1, sink)) {
                        readRows(text, above + 1, separator, header.get(), sink);
                    }
                    return;
                }
            }
        }
        sink.fault(1, "is neither JSON Lines nor CSV with a column named task; add a header such as id,task,expected");
    }

    private static Optional<List<String>> headerIn(String line, char separator) {
        try (JsonParser parser = parserOf(line, separator)) {
            return nextRow(parser)
                    .map(row -> row.texts().stream().map(TaskRows::columnOf).toList())
                    .filter(columns -> columns.contains("task"));
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    private static String columnOf(String heading) {
        String name = heading.replace('\u00A0', ' ').strip();
        String lower = name.toLowerCase(Locale.ROOT);
        return lower.startsWith(METADATA) ? METADATA + name.substring(METADATA.length()) : lower;
    }

    private static boolean checkColumns(List<String> columns, int line, Sink sink) {
        var seen = new HashSet<String>();
        boolean sound = true;
        for (String column : columns) {
            String shown = "'" + Texts.shorten(column, 60) + "'";
            if (!column.isEmpty() && !COLUMNS.contains(column) && !column.startsWith(METADATA)) {
                sink.fault(
                        line,
                        shown + " is not a known column. " + Suggestions.among(column, COLUMNS)
                                + " To keep it as a label, name it metadata.NAME.");
                sound = false;
            } else if (!column.isEmpty() && !seen.add(column)) {
                sink.fault(line, "has the column " + shown + " twice; remove one");
                sound = false;
            }
        }
        return sound;
    }

    private static void readRows(String text, int headerLine, char separator, List<String> columns, Sink sink) {
        int start = 0;
        for (int line = 0; line < headerLine; line++) {
            start = text.indexOf('\n', start) + 1;
            if (start == 0) {
                return;
            }
        }
        int last = 0;
        try (JsonParser parser = parserOf(text.substring(start), separator)) {
            for (Optional<Cells> row = nextRow(parser); row.isPresent(); row = nextRow(parser)) {
                last = row.get().line();
                taskOf(new Cells(headerLine + last, row.get().texts()), columns, sink);
                last += row.get().texts().stream()
                        .mapToInt(cell ->
                                (int) cell.chars().filter(c -> c == '\n').count())
                        .sum();
            }
        } catch (JacksonException e) {
            sink.fault(headerLine + last + 1, "is not valid CSV; check its quotes. " + reasonOf(e));
        }
    }

    private static void taskOf(Cells row, List<String> columns, Sink sink) {
        ObjectNode task = Json.MAPPER.createObjectNode();
        for (int i = 0; i < row.texts().size(); i++) {
            String cell = row.texts().get(i).strip();
            String column = i < columns.size() ? columns.get(i) : "";
            if (cell.isEmpty()) {
                continue;
            }
            if (column.isEmpty()) {
                sink.fault(
                        row.line(),
                        "has a cell under no heading; name its column, or put a text with a separator in quotes");
                return;
            }
            if (column.startsWith(METADATA)) {
                task.withObjectProperty("metadata").put(column.substring(METADATA.length()), cell);
            } else {
                task.put(column, cell);
            }
        }
        // Files that were joined repeat their header.
        boolean isHeader = row.texts().stream().map(TaskRows::columnOf).toList().equals(columns);
        if (!task.isEmpty() && !isHeader) {
            sink.row(row.line(), task);
        }
    }

    private static JsonParser parserOf(String text, char separator) {
        return BoundedParsers.CSV
                .reader(CsvSchema.emptySchema().withColumnSeparator(separator))
                .createParser(text);
    }

    private static Optional<Cells> nextRow(JsonParser parser) {
        if (parser.nextToken() != JsonToken.START_ARRAY) {
            return Optional.empty();
        }
        var texts = new ArrayList<String>();
        int line = 0;
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            line = texts.isEmpty() ? parser.currentTokenLocation().getLineNr() : line;
            texts.add(parser.getString());
        }
        return Optional.of(new Cells(line, texts));
    }

    private static String reasonOf(JacksonException fault) {
        return Texts.shorten(fault.getOriginalMessage().lines().findFirst().orElse(""), 160);
    }
}
