package dev.conclave.cli.display;

import dev.conclave.client.Run;
import java.time.Instant;
import java.util.List;

/** Runs as a table, one line each. */
public final class RunList {
    private static final int MAX_TASK = 60;

    private RunList() {}

    public static List<String> lines(List<Run> runs, Instant now, Style style) {
        var table = new Table("RUN", "STATUS", "CREATED", "TIME", "AGENTS", "COST", "LINEAGE", "TASK");
        for (Run run : runs) {
            Instant created = run.createdAt();
            long succeeded = run.agents().stream()
                    .filter(agent -> agent.status().equals("succeeded"))
                    .count();
            table.add(
                    SafeText.line(run.id()),
                    style.status(run.status()),
                    created == null ? "" : Figures.ago(created, now),
                    RunReport.elapsed(run).map(Figures::duration).orElse(""),
                    succeeded + "/" + run.agents().size(),
                    Figures.money(run.costUsd(), run.costComplete()),
                    LineageText.origin(run),
                    SafeText.line(run.task(), MAX_TASK));
        }
        return table.lines(style);
    }
}
