package dev.conclave.cli.display;

import dev.conclave.client.JsonObject;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A batch: how far it has come, and how its agents compare. */
public final class BatchReport {
    private static final int BAR = 20;
    private static final int MAX_FAILURES = 20;

    private BatchReport() {}

    /** One line, with a bar. */
    public static String progress(JsonObject batch) {
        int done = count(batch, "succeeded") + count(batch, "failed");
        int all = done + count(batch, "pending") + count(batch, "running") + count(batch, "cancelled");
        int filled = all == 0 ? 0 : BAR * done / all;
        var parts = new ArrayList<>(
                List.of("█".repeat(filled) + "░".repeat(BAR - filled) + " " + done + " of " + all + " done"));
        Stream.of("failed", "running")
                .filter(status -> count(batch, status) > 0)
                .forEach(status -> parts.add(count(batch, status) + " " + status));
        parts.add(Figures.money(batch.decimal("cost_usd").orElse(BigDecimal.ZERO))
                + batch.decimal("max_cost_usd")
                        .map(max -> " of " + Figures.money(max))
                        .orElse(""));
        return String.join(" · ", parts);
    }

    public static List<String> state(JsonObject batch, Style style) {
        var lines = new ArrayList<String>();
        var failures = new Table("FAILED TASK", "RUN");
        batch.objects("runs").stream()
                .filter(run -> text(run, "status").equals("failed"))
                .limit(MAX_FAILURES)
                .forEach(run -> failures.add(text(run, "task_id"), text(run, "id")));
        lines.addAll(failures.lines(style));
        if (count(batch, "failed") > MAX_FAILURES) {
            lines.add("and " + (count(batch, "failed") - MAX_FAILURES) + " more; --json lists them all");
        }
        if (!lines.isEmpty()) {
            lines.add("");
        }
        batch.text("reason")
                .ifPresent(reason -> lines.addAll(SafeText.block(reason).lines().toList()));
        lines.add("Batch " + style.bold(text(batch, "id")) + " " + style.status(text(batch, "status")) + " "
                + progress(batch));
        return lines;
    }

    public static List<String> comparison(JsonObject report, Style style) {
        var table = new Table("AGENT", "MODEL", "PASSED", "RATE", "95% INTERVAL", "ALONE", "TIED", "COST", "MEAN TIME");
        report.objects("agents").forEach(agent -> add(table, text(agent, "agent"), agent));
        report.object("panel").ifPresent(panel -> add(table, "(panel)", panel));
        var lines = new ArrayList<>(table.lines(style));
        if (lines.isEmpty()) {
            lines.add("No task has finished.");
        } else if (report.object("panel")
                .flatMap(panel -> panel.decimal("pass_rate"))
                .isEmpty()) {
            lines.add("There are no pass rates, since the template has no check and no task has an expected answer.");
        }
        report.object("recommendation").ifPresent(advice -> lines.addAll(advice(advice, style)));
        lines.add("");
        return lines;
    }

    private static List<String> advice(JsonObject advice, Style style) {
        JsonObject best = advice.object("best_agent").orElse(JsonObject.empty());
        String own = percent(best, "pass_rate") + " at " + costOfTask(best) + " a task";
        String finding = advice.decimal("cost_usd_per_task").equals(best.decimal("cost_usd_per_task"))
                ? "No tiers would have been cheaper than " + text(best, "agent") + " alone, with " + own + ":"
                : "These tiers would have passed " + percent(advice, "pass_rate") + " at " + costOfTask(advice)
                        + " a task, and " + text(best, "agent") + " alone " + own + ":";
        return Stream.concat(
                        Stream.of("", style.bold(finding), ""),
                        SafeText.block(advice.text("yaml").orElse("")).lines())
                .toList();
    }

    private static String costOfTask(JsonObject figures) {
        return Figures.money(figures.decimal("cost_usd_per_task").orElse(BigDecimal.ZERO));
    }

    private static void add(Table table, String name, JsonObject row) {
        boolean scored = row.decimal("pass_rate").isPresent();
        table.add(
                name,
                text(row, "model"),
                scored ? number(row, "passed") + " of " + number(row, "scored") : "",
                percent(row, "pass_rate"),
                scored ? percent(row, "pass_rate_low") + " to " + percent(row, "pass_rate_high") : "",
                scored ? number(row, "passed_alone") : "",
                scored ? number(row, "tied") : "",
                Figures.money(row.decimal("cost_usd").orElse(BigDecimal.ZERO)),
                Figures.duration(Duration.ofMillis(row.whole("mean_duration_ms").orElse(0L))));
    }

    private static String percent(JsonObject row, String field) {
        return row.decimal(field)
                .map(rate -> rate.movePointRight(2).setScale(0, RoundingMode.HALF_UP) + "%")
                .orElse("");
    }

    private static String number(JsonObject row, String field) {
        return row.whole(field).map(Figures::grouped).orElse("");
    }

    private static int count(JsonObject batch, String status) {
        return batch.object("tasks").flatMap(tasks -> tasks.integer(status)).orElse(0);
    }

    private static String text(JsonObject object, String field) {
        return SafeText.line(object.text(field).orElse(""));
    }
}
