package dev.conclave.cli.display;

import dev.conclave.client.JsonObject;
import java.time.Instant;
import java.util.List;

/** The named budgets, for a person to read. */
public final class BudgetReport {
    private BudgetReport() {}

    public static List<String> lines(List<JsonObject> budgets, Style style) {
        return Listing.of(
                List.of("BUDGET", "SPENT", "OF", "PER", "RESETS", "STATE"),
                budgets.stream().map(BudgetReport::row),
                style);
    }

    private static List<String> row(JsonObject budget) {
        return List.of(
                budget.text("name").orElse(""),
                budget.decimal("spent_usd").map(Figures::money).orElse(""),
                budget.decimal("max_cost_usd").map(Figures::money).orElse(""),
                budget.text("period").orElse(""),
                budget.time("resets_at").map(Instant::toString).orElse(""),
                budget.flag("exhausted").orElse(false) ? "spent" : "open");
    }
}
