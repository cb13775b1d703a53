package dev.conclave.scheduler.state;

import dev.conclave.protocol.Status;
import dev.conclave.scheduler.plan.PanelPlan;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How far a run has come through its tiers, and whom it has spared.
 *
 * @param tiers each agent's, by name; empty where all are in one
 * @param openTier the last that has started
 * @param openedIn the round of synthesis that started it, or 0
 * @param heard how many agents and jobs had ended when synthesis was last asked
 * @param unneeded the agents that were stopped, or never started, because the task was settled
 */
public record PanelState(
        Map<String, Integer> tiers, boolean stopEarly, int openTier, int openedIn, int heard, List<String> unneeded) {
    static final PanelState PLAIN = new PanelState(Map.of(), false, 0, 0, 0, List.of());

    /** It starts with the first tier that has work to do. Where all results are kept, with the last that had any. */
    static PanelState of(PanelPlan plan, Map<String, String> kept) {
        Map<String, Integer> tiers = plan.tiers();
        int open = tiers.entrySet().stream()
                .filter(agent -> !kept.containsKey(agent.getKey()))
                .mapToInt(Map.Entry::getValue)
                .min()
                .orElseGet(() -> tiers.entrySet().stream()
                        .filter(agent -> !Status.SKIPPED.equals(kept.get(agent.getKey())))
                        .mapToInt(Map.Entry::getValue)
                        .max()
                        .orElse(0));
        return new PanelState(tiers, plan.stopEarly(), open, 0, kept.size(), List.of());
    }

    public int tierOf(String agent) {
        return tiers.getOrDefault(agent, 0);
    }

    /** Whether it waits for its tier. */
    public boolean isReserve(AgentState agent) {
        return agent.waits() && tierOf(agent.name()) > openTier;
    }

    /** False for a reserve, and for one that was skipped as a reserve. */
    public boolean takesPart(AgentState agent) {
        return tierOf(agent.name()) <= openTier
                || !(agent.waits() || agent.status().equals(Status.SKIPPED));
    }

    PanelState opening(int tier, int round) {
        return new PanelState(tiers, stopEarly, tier, round, heard, unneeded);
    }

    PanelState hearing(int ended) {
        return new PanelState(tiers, stopEarly, openTier, openedIn, ended, unneeded);
    }

    PanelState sparing(String agent) {
        return new PanelState(
                tiers,
                stopEarly,
                openTier,
                openedIn,
                heard,
                Stream.concat(unneeded.stream(), Stream.of(agent)).toList());
    }
}
