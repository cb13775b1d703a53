package dev.conclave.audit.query;

import dev.conclave.audit.rows.RowJson;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Rows as CSV (RFC 4180) in which no cell is a formula to a spreadsheet. */
public final class Csv {
    private static final List<String> FIELDS = List.of(
            "time",
            "run_id",
            "seq",
            "id",
            "agent",
            "attempt",
            "type",
            "source",
            "witness",
            "tool_name",
            "input_summary",
            "output_summary",
            "duration_ms",
            "command",
            "directory",
            "exit_code");

    /** Each is taken from whichever detail the event has. */
    private static final List<String> DETAILS =
            List.of("host", "port", "decision", "reason", "cost_usd", "kind", "content");

    /** Some spreadsheets skip leading blanks before they look for a formula, and some take the full-width signs. */
    private static final Pattern FORMULA = Pattern.compile("[\\t\\r\\n]|[\\p{Z}\\p{C}]*+[-=+@－＝＋＠]");

    public static final String HEADER = String.join(",", FIELDS) + "," + String.join(",", DETAILS) + ",model,json\r\n";

    private Csv() {}

    /** The line for a row's JSON text, which is its last cell. */
    public static String line(String json) {
        JsonNode row = RowJson.parse(json);
        var cells = new StringJoiner(",", "", "\r\n");
        FIELDS.forEach(field -> cells.add(cell(row.path(field))));
        for (String field : DETAILS) {
            cells.add(row.valueStream()
                    .filter(detail -> detail.has(field))
                    .map(detail -> cell(detail.path(field)))
                    .findFirst()
                    .orElse(""));
        }
        return cells.add(cell(row.path("model").path("name"))).add(cell(json)).toString();
    }

    private static String cell(JsonNode value) {
        if (value.isMissingNode() || value.isNumber()) {
            return value.isNumber() ? value.asString() : "";
        }
        JsonNode text = value.has("preview") ? value.path("preview") : value;
        return cell(text.isString() ? text.asString() : RowJson.text(text));
    }

    static String cell(String text) {
        return "\"" + (FORMULA.matcher(text).lookingAt() ? "'" : "") + text.replace("\"", "\"\"") + "\"";
    }
}
