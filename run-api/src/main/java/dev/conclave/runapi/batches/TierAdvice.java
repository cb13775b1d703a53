package dev.conclave.runapi.batches;

import dev.conclave.kit.document.Document;
import dev.conclave.kit.text.Json;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ObjectNode;

/** The recommendation in a batch's report, with the template's own agents as YAML to paste. */
final class TierAdvice {
    private static final int MAX_DEPTH = 1000;

    private TierAdvice() {}

    /** Empty where fewer than two agents were scored on the same tasks, none passed any, or agents build on each other. */
    static Optional<ObjectNode> of(String template, List<AgentRecord> records) {
        List<Document> entries =
                Document.parse(template, "run file", MAX_DEPTH).part("agents").items();
        if (records.size() < 2 || entries.isEmpty() || entries.stream().anyMatch(entry -> entry.has("after"))) {
            return Optional.empty();
        }
        var search = new TierSearch(records);
        if (search.bestAgent().passed() == 0) {
            return Optional.empty();
        }
        List<List<String>> tiers = search.cheapest().tiers();
        var yaml = new StringBuilder("agents:\n");
        for (int i = 0; i < tiers.size(); i++) {
            for (String agent : tiers.get(i)) {
                String keys = entryOf(agent, entries)
                        .without("name", "replicas", "tier")
                        .toText();
                yaml.append("  - {\"name\": \"%s\", \"tier\": %d%s\n"
                        .formatted(agent, i + 1, keys.startsWith("{\"") ? ", " + keys.substring(1) : "}"));
            }
        }
        ObjectNode advice = figures(search.cheapest(), search.tasks())
                .put("tasks", search.tasks())
                .putPOJO("tiers", tiers)
                .put("yaml", yaml.toString());
        return Optional.of(advice.set(
                "best_agent",
                figures(search.bestAgent(), search.tasks())
                        .put("agent", search.bestAgent().tiers().getFirst().getFirst())));
    }

    private static ObjectNode figures(TierSearch.Choice choice, int tasks) {
        return Json.MAPPER
                .createObjectNode()
                .put(
                        "pass_rate",
                        BigDecimal.valueOf((double) choice.passed() / tasks).setScale(4, RoundingMode.HALF_UP))
                .put(
                        "cost_usd_per_task",
                        BigDecimal.valueOf(choice.costUsd() / tasks).setScale(6, RoundingMode.HALF_UP));
    }

    private static Document entryOf(String agent, List<Document> entries) {
        for (int i = 0; i < entries.size(); i++) {
            Document entry = entries.get(i);
            String name = entry.part("name").text().orElse(entries.size() == 1 ? "agent" : "agent-" + (i + 1));
            if (entry.has("replicas") ? agent.matches(Pattern.quote(name) + "-[0-9]+") : agent.equals(name)) {
                return entry;
            }
        }
        throw new IllegalStateException("The template has no agent " + agent);
    }
}
