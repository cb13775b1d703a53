package dev.conclave.scheduler.placement;

import static java.util.Objects.requireNonNull;

import dev.conclave.scheduler.plan.SandboxPlan;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.state.SlotNeeds;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.ManagerState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.TreeMap;

/** Shares the managers' slots among runs: each goes to the run that holds the fewest, and among those to the oldest. */
public final class Placement {
    private static final class Claim {
        final String runId;
        final int age;
        final List<SlotNeeds.Ready> ready;
        int room;
        int held;

        Claim(String runId, int age, SlotNeeds needs) {
            this.runId = runId;
            this.age = age;
            ready = new ArrayList<>(needs.ready());
            room = needs.room();
            held = needs.nodes().size();
        }
    }

    private final Map<String, ManagerState> managers;
    private final BackendCapacity capacityLeft;
    private final Map<String, Integer> free = new TreeMap<>();
    private final Map<String, List<Input>> decisions = new LinkedHashMap<>();

    private Placement(Map<String, ManagerState> managers, CapacityLimits capacity) {
        capacityLeft = new BackendCapacity(capacity);
        this.managers = new TreeMap<>(managers);
        managers.forEach((node, manager) -> free.put(node, capacity.drained().contains(node) ? 0 : manager.getSlots()));
    }

    /**
     * The inputs for each run that gets any.
     *
     * @param runs every unfinished run by id, oldest first
     * @param managers the live ones, by node; while there is none, agents wait
     * @param heardAll whether every live manager has had the time to speak; until then no agent fails for want of one
     */
    public static Map<String, List<Input>> decide(
            Map<String, SlotNeeds> runs,
            Map<String, ManagerState> managers,
            CapacityLimits capacity,
            boolean heardAll) {
        var placement = new Placement(managers, capacity);
        var claims = new PriorityQueue<>(
                Comparator.<Claim>comparingInt(claim -> claim.held).thenComparingInt(claim -> claim.age));
        runs.forEach((id, needs) -> {
            needs.nodes().forEach(node -> placement.free.computeIfPresent(node, (_, slots) -> slots - 1));
            needs.backends().forEach(placement.capacityLeft::take);
            claims.add(new Claim(id, claims.size(), needs));
            if (heardAll && !managers.isEmpty()) {
                needs.ready().forEach(ready -> placement.refuseIfUnserved(id, ready));
            }
        });
        while (!claims.isEmpty()) {
            Claim claim = claims.remove();
            if (claim.room > 0 && placement.placeOne(claim)) {
                claims.add(claim);
            }
        }
        return placement.decisions;
    }

    private boolean placeOne(Claim claim) {
        for (SlotNeeds.Ready ready : claim.ready) {
            Optional<Input.Placed> best = managers.keySet().stream()
                    .filter(node -> freeOn(node) > 0)
                    .flatMap(node -> placeOn(node, ready).stream())
                    .max(Comparator.comparingInt(placed -> freeOn(placed.node())));
            if (best.isPresent()) {
                free.merge(best.get().node(), -1, Integer::sum);
                Optional.ofNullable(best.get().narrowedTo())
                        .or(() -> Optional.ofNullable(ready.backend()))
                        .ifPresent(capacityLeft::take);
                add(claim.runId, best.get());
                claim.ready.remove(ready);
                claim.room--;
                claim.held++;
                return true;
            }
        }
        return false;
    }

    private Optional<Input.Placed> placeOn(String node, SlotNeeds.Ready ready) {
        String backend = ready.backend();
        if (backend == null) {
            return Optional.of(new Input.Placed(ready.agent(), node));
        }
        return capacityLeft
                .choose(requireNonNull(managers.get(node)), backend)
                .map(chosen -> new Input.Placed(ready.agent(), node, chosen.equals(backend) ? null : chosen));
    }

    /** A drained manager counts as serving, so that agents wait out its maintenance. */
    private void refuseIfUnserved(String runId, SlotNeeds.Ready ready) {
        String backend = ready.backend();
        if (backend == null
                || managers.values().stream()
                        .flatMap(manager -> capacityLeft.offers(manager, backend))
                        .anyMatch(BackendState::getReady)) {
            return;
        }
        String what =
                backend.equals(SandboxPlan.AUTO) ? "a backend that isolates agents" : "the " + backend + " backend";
        var reasons = new StringBuilder(
                capacityLeft.isSwitchedOff(backend)
                        ? "The agent needs " + what + ", which was switched off in the settings while it waited."
                        : "No sandbox manager has " + what + " ready.");
        managers.forEach((node, manager) -> capacityLeft
                .offers(manager, backend)
                .forEach(state ->
                        reasons.append("\n%s on node %s: %s".formatted(state.getAlias(), node, state.getDetail()))));
        add(runId, new Input.Unplaceable(ready.agent(), reasons.toString()));
    }

    private int freeOn(String node) {
        return free.getOrDefault(node, 0);
    }

    private void add(String runId, Input input) {
        decisions.computeIfAbsent(runId, _ -> new ArrayList<>()).add(input);
    }
}
