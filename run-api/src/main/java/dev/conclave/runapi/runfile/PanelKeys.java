package dev.conclave.runapi.runfile;

import static java.util.Objects.requireNonNullElse;

import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.document.Value;
import dev.conclave.scheduler.plan.AgentPlan;
import dev.conclave.scheduler.plan.PanelPlan;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Reads each agent's {@code tier}, and {@code stop_early} and {@code weights} of {@code synthesis}. */
record PanelKeys(Value synthesis, String strategy, List<AgentRoster.Entry> entries, List<AgentPlan> agents) {
    private static final int LAST_TIER = 10;
    private static final BigDecimal MAX_WEIGHT = BigDecimal.valueOf(1000);

    PanelPlan read() {
        Value stopEarly = synthesis.get("stop_early");
        if (stopEarly.flag(false)) {
            requireSettling(stopEarly);
        }
        Value weights = synthesis.get("weights");
        if (weights.isPresent() && !strategy.equals("voting")) {
            weights.problem("has no effect with the " + strategy + " strategy; remove it, or use strategy: voting");
        }
        var models = new LinkedHashMap<String, String>();
        for (int i = 0; i < entries.size(); i++) {
            String model = requireNonNullElse(
                    agents.get(i).settings().model(), entries.get(i).name());
            entries.get(i).members().forEach(member -> models.put(member, model));
        }
        boolean learns = !weights.isMapping()
                && weights.oneOf(List.of("equal", "learnt")).equals(Optional.of("learnt"));
        return new PanelPlan(
                tiers(),
                stopEarly.flag(false),
                weights.isMapping() ? given(weights, models) : Map.of(),
                learns,
                Map.of(),
                models);
    }

    private Map<String, Integer> tiers() {
        var tiers = new LinkedHashMap<String, Integer>();
        for (AgentRoster.Entry entry : entries) {
            int tier = entry.value().get("tier").integer(1, LAST_TIER).orElse(1);
            entry.members().forEach(member -> tiers.put(member, tier));
        }
        if (Set.copyOf(tiers.values()).size() < 2) {
            return Map.of();
        }
        for (int i = 0; i < entries.size(); i++) {
            Value key = entries.get(i).value().get("tier");
            int tier = tiers.getOrDefault(entries.get(i).members().getFirst(), 1);
            if (tier > 1) {
                requireSettling(key);
            }
            if (agents.get(i).after().stream().anyMatch(earlier -> tiers.getOrDefault(earlier, 1) != tier)) {
                entries.get(i)
                        .value()
                        .get("after")
                        .problem("names an agent of another tier; a later tier is told of the earlier ones without it");
            }
        }
        return tiers;
    }

    /** An agent's own name outranks its entry's, and that its model's. */
    private Map<String, Double> given(Value weights, Map<String, String> models) {
        var known = new TreeSet<>(models.keySet());
        known.addAll(models.values());
        entries.forEach(entry -> known.add(entry.name()));
        var byName = new HashMap<String, Double>();
        weights.entries().forEach((name, weight) -> {
            if (!known.contains(name)) {
                weight.problem("is no agent or model of this run. " + Suggestions.among(name, known));
            }
            weight.decimal(BigDecimal.ZERO, MAX_WEIGHT).ifPresent(number -> byName.put(name, number.doubleValue()));
        });
        var byAgent = new LinkedHashMap<String, Double>();
        entries.forEach(entry -> entry.members()
                .forEach(member -> byAgent.put(
                        member,
                        byName.getOrDefault(
                                member,
                                byName.getOrDefault(entry.name(), byName.getOrDefault(models.get(member), 1.0))))));
        return byAgent;
    }

    private void requireSettling(Value key) {
        if (!strategy.equals("voting") && !strategy.equals(WorkspaceKeys.VERIFIED)) {
            key.problem(
                    "needs a vote or a check to say when the task is settled; remove it, or use strategy: voting or verified");
        }
    }
}
