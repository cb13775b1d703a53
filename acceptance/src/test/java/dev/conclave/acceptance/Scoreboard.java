package dev.conclave.acceptance;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The figures of one {@code make bench}, each beside its baseline and its target. A miss fails nothing. */
final class Scoreboard implements AutoCloseable {
    /** Gives a benchmark the scoreboard as a parameter. */
    static final class Resolver extends SharedParameter {
        Resolver() {
            super(Scoreboard.class);
        }
    }

    record Figure(double value, String unit) {
        @Override
        public String toString() {
            boolean whole = value >= 100 || value == Math.rint(value);
            return String.format(Locale.ROOT, whole ? "%,.0f %s" : "%.1f %s", value, unit)
                    .strip();
        }
    }

    /** What a figure is compared with, measured in the same run. */
    record Baseline(String name, double value) {}

    private final List<String> rows = new ArrayList<>();

    void atMost(String measure, Figure figure, Baseline baseline, double times) {
        ratio(measure, figure, baseline, "at most " + plain(times), figure.value() <= times * baseline.value());
    }

    void atLeast(String measure, Figure figure, Baseline baseline, double times) {
        ratio(measure, figure, baseline, "at least " + plain(times), figure.value() >= times * baseline.value());
    }

    void under(String measure, Figure figure, double limit) {
        add(measure, figure.toString(), "", "under " + new Figure(limit, figure.unit()), figure.value() < limit);
    }

    /** For a figure that may exceed its baseline by less than a fixed amount. */
    void adds(String measure, Figure figure, Baseline baseline, double limit) {
        double added = figure.value() - baseline.value();
        add(
                measure,
                "%s: %s more".formatted(figure, new Figure(added, figure.unit())),
                describe(baseline, figure),
                "under " + new Figure(limit, figure.unit()) + " more",
                added < limit);
    }

    void none(String measure, long count) {
        add(measure, new Figure(count, "").toString(), "", "none", count == 0);
    }

    @Override
    public void close() throws IOException {
        var table = new ArrayList<>(List.of("| Measure | Conclave | Baseline | Target | |", "|---|---|---|---|---|"));
        table.addAll(rows);
        Files.write(TestTools.checkout().resolve("acceptance/target/bench.md"), table);
    }

    private void ratio(String measure, Figure figure, Baseline baseline, String target, boolean met) {
        String shown = String.format(Locale.ROOT, "%s: %.2f times", figure, figure.value() / baseline.value());
        add(measure, shown, describe(baseline, figure), target + " times", met);
    }

    private void add(String measure, String figure, String baseline, String target, boolean met) {
        String row = "| " + String.join(" | ", measure, figure, baseline, target, met ? "met" : "**missed**") + " |";
        rows.add(row);
        System.out.println(row);
    }

    private static String describe(Baseline baseline, Figure like) {
        return baseline.name() + ": " + new Figure(baseline.value(), like.unit());
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
}
