package dev.conclave.runapi.batches;

import dev.conclave.kit.text.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.csv.CsvMapper;

/** A batch's report: each agent over the finished tasks, and the panel as a whole. */
record BatchComparison(List<AgentTotals> totals) {
    private static final List<String> COLUMNS = List.of(
            "agent",
            "model",
            "tasks",
            "scored",
            "passed",
            "pass_rate",
            "pass_rate_low",
            "pass_rate_high",
            "passed_alone",
            "tied",
            "cost_usd",
            "mean_duration_ms");

    ObjectNode toJson() {
        ObjectNode report = Json.MAPPER.createObjectNode();
        report.putArray("agents").addAll(rows(false).toList());
        rows(true).forEach(panel -> report.set("panel", panel));
        return report;
    }

    String toCsv() {
        Stream<List<String>> rows = Stream.concat(rows(false), rows(true).map(panel -> panel.put("agent", "(panel)")))
                .map(row ->
                        COLUMNS.stream().map(column -> cellOf(row.path(column))).toList());
        return new CsvMapper()
                .writeValueAsString(Stream.concat(Stream.of(COLUMNS), rows).toList());
    }

    private Stream<ObjectNode> rows(boolean ofPanel) {
        return totals.stream()
                .filter(row -> row.agent().equals(TaskScore.PANEL) == ofPanel)
                .map(AgentTotals::toJson);
    }

    /** A spreadsheet would run a model's name that starts like a formula. */
    private static String cellOf(JsonNode value) {
        return value.isNumber()
                ? value.decimalValue().toPlainString()
                : value.asString("").replaceFirst("^(?=[-=+@\\t\\r])", "'");
    }
}
