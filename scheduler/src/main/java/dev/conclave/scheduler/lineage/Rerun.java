package dev.conclave.scheduler.lineage;

import dev.conclave.protocol.Status;
import dev.conclave.scheduler.plan.Inheritance;
import dev.conclave.scheduler.plan.ParentLink;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.state.PanelState;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The same task again, with the results of some agents kept.
 *
 * @param again the agents that run again; none for a recheck
 */
public record Rerun(ParentRun parent, String relation, Set<String> again) {

    /**
     * Runs the named agents again, or else all that did not succeed. With them go the agents that come after them,
     * the failed ones that they come after, and the later tiers that were not needed.
     *
     * @throws UnfitParentException if that leaves none
     */
    public static Rerun retry(ParentRun parent, List<String> named) {
        named.forEach(parent::requireAgent);
        List<String> all = parent.plan().agentNames();
        PanelState panel = parent.state().panel();
        List<String> failed = all.stream()
                .filter(name -> !parent.outcomeOf(name).getStatus().equals(Status.SUCCEEDED))
                .filter(name -> !panel.unneeded().contains(name))
                .toList();
        var again = new HashSet<>(named.isEmpty() ? failed : named);
        if (again.isEmpty()) {
            throw parent.unfit(
                    "has no agent that failed. Name those to run again, or use 'conclave recheck' to judge their patches again.");
        }
        int firstTier = again.stream().mapToInt(panel::tierOf).min().orElseThrow();
        panel.unneeded().stream().filter(name -> panel.tierOf(name) > firstTier).forEach(again::add);
        for (int size = 0; size < again.size(); ) {
            size = again.size();
            for (String name : all) {
                List<String> after = parent.plan().agent(name).after();
                if (after.stream().anyMatch(again::contains)) {
                    again.add(name);
                }
                if (again.contains(name)) {
                    after.stream().filter(failed::contains).forEach(again::add);
                }
            }
        }
        return new Rerun(parent, ParentLink.RETRY, again);
    }

    /** Runs no agent again. It refuses a run that can have no patches. */
    public static Rerun recheck(ParentRun parent) {
        parent.requireWorkspace();
        if (!parent.hasRepository()) {
            throw parent.unfit("has no repository, and so no patches to check.");
        }
        return new Rerun(parent, ParentLink.RECHECK, Set.of());
    }

    /** The new run's plan, with what it takes from the parent. An agent of a follow-up starts where it did then. */
    public RunPlan complete(RunPlan plan) {
        Map<String, String> kept = parent.plan().agentNames().stream()
                .filter(name -> !again.contains(name))
                .collect(Collectors.toMap(
                        name -> name, name -> parent.outcomeOf(name).getStatus()));
        Inheritance earlier = parent.plan().inheritance();
        return plan.with(parent.inheritance(
                new ParentLink(parent.id(), relation, null, kept, null),
                earlier == null ? List.of() : earlier.forks()));
    }
}
