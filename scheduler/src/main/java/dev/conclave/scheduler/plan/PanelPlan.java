package dev.conclave.scheduler.plan;

import java.util.Map;
import java.util.TreeMap;

/**
 * When a run's agents start and stop, and what their votes count for.
 *
 * @param tiers each agent's, by name; empty where all are in one
 * @param weights each agent's, by name; empty where they are equal or learnt
 * @param reliabilities what was learnt of its models when the run was accepted
 * @param models whose weight each agent shares, by name. An agent with no model goes by its entry's name
 */
public record PanelPlan(
        Map<String, Integer> tiers,
        boolean stopEarly,
        Map<String, Double> weights,
        boolean learns,
        Map<String, Double> reliabilities,
        Map<String, String> models) {
    public static final PanelPlan PLAIN = new PanelPlan(Map.of(), false, Map.of(), false, Map.of(), Map.of());

    public PanelPlan knowing(Map<String, Double> learnt) {
        var own = new TreeMap<>(learnt);
        own.keySet().retainAll(models.values());
        return new PanelPlan(tiers, stopEarly, weights, learns, own, models);
    }

    public String modelOf(String agent) {
        return models.getOrDefault(agent, agent);
    }
}
