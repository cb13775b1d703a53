package dev.conclave.cli.display;

import dev.conclave.client.JsonObject;
import dev.conclave.client.Run;
import java.util.ArrayList;
import java.util.List;

/** Where a run comes from, in words that are safe to show. */
final class LineageText {
    private LineageText() {}

    /** Such as {@code follow-up of nightly-42:agent-2}. Empty for a run that has no parent. */
    static String origin(Run run) {
        JsonObject lineage = lineageOf(run);
        return run.parent()
                .map(parent -> SafeText.line(lineage.text("relation")
                                .orElse("child")
                                .replace('_', '-') + " of " + parent
                        + lineage.text("agent").map(agent -> ":" + agent).orElse("")))
                .orElse("");
    }

    static List<String> of(Run run, List<Run> children) {
        var lines = new ArrayList<String>();
        if (run.parent().isPresent()) {
            List<String> kept = lineageOf(run).texts("kept");
            lines.add(origin(run)
                    + SafeText.line(kept.isEmpty() ? "" : ", with the results of " + String.join(", ", kept)));
            lineageOf(run).text("note").map(SafeText::line).ifPresent(lines::add);
        }
        children.reversed()
                .forEach(child -> lines.add("then " + SafeText.line(child.id()) + ", a " + origin(child) + " ("
                        + SafeText.line(child.status()) + ")"));
        return lines;
    }

    private static JsonObject lineageOf(Run run) {
        return run.json().object("lineage").orElse(JsonObject.empty());
    }
}
