package dev.conclave.runapi.scheduling;

import dev.conclave.runapi.plan.Sandbox;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shares the managers' slots among runs: each goes to the run that holds the fewest, and among those to the oldest. */
public final class Placement {
    private static final class Claim {
        final String runId;
        final int age;
        final List<Needs.Ready> ready;
        int room;
        int held;

        Claim(String runId, int age, Needs needs) {
            this.runId = runId;
            this.age = age;
            ready = new ArrayList<>(needs.ready());
            room = needs.room();
            held = needs.nodes().size();
        }
    }

    private final Map<String, ManagerState> managers;
    private final Map<String, Integer> free = new TreeMap<>();
    private final Map<String, List<Input>> decisions = new LinkedHashMap<>();

    private Placement(Map<String, ManagerState> managers) {
        this.managers = new TreeMap<>(managers);
        managers.forEach((node, manager) -> free.put(node, manager.getSlots()));
    }

    /**
     * The inputs for each run that gets any.
     *
     * @param runs every unfinished run by id, oldest first
     * @param managers the live ones, by node; while there is none, agents wait
     * @param heardAll whether every live manager has had the time to speak; until then no agent fails for want of one
     */
    public static Map<String, List<Input>> decide(
            Map<String, Needs> runs, Map<String, ManagerState> managers, boolean heardAll) {
        var placement = new Placement(managers);
        var claims = new PriorityQueue<>(
                Comparator.<Claim>comparingInt(claim -> claim.held).thenComparingInt(claim -> claim.age));
        runs.forEach((id, needs) -> {
            needs.nodes().forEach(node -> placement.free.computeIfPresent(node, (_, slots) -> slots - 1));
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
        for (Needs.Ready ready : claim.ready) {
            Optional<String> node = nodesWith(ready.backend())
                    .filter(name -> freeOn(name) > 0)
                    .max(Comparator.comparingInt(this::freeOn));
            if (node.isPresent()) {
                free.merge(node.get(), -1, Integer::sum);
                add(claim.runId, new Input.Placed(ready.agent(), node.get()));
                claim.ready.remove(ready);
                claim.room--;
                claim.held++;
                return true;
            }
        }
        return false;
    }

    private void refuseIfUnserved(String runId, Needs.Ready ready) {
        String backend = ready.backend();
        if (backend == null || nodesWith(backend).findAny().isPresent()) {
            return;
        }
        String what = backend.equals(Sandbox.AUTO) ? "a backend that isolates agents" : "the " + backend + " backend";
        var reasons = new StringBuilder("No sandbox manager has " + what + " ready.");
        managers.forEach((node, manager) -> offers(manager, backend)
                .forEach(state ->
                        reasons.append("\n%s on node %s: %s".formatted(state.getAlias(), node, state.getDetail()))));
        add(runId, new Input.Unplaceable(ready.agent(), reasons.toString()));
    }

    private Stream<String> nodesWith(@Nullable String backend) {
        return managers.entrySet().stream()
                .filter(manager ->
                        backend == null || offers(manager.getValue(), backend).anyMatch(BackendState::getReady))
                .map(Map.Entry::getKey);
    }

    private static Stream<BackendState> offers(ManagerState manager, String backend) {
        return manager.getBackends().stream()
                .filter(state -> backend.equals(Sandbox.AUTO)
                        ? !state.getAlias().equals(Sandbox.PROCESS)
                        : state.getAlias().equals(backend));
    }

    private int freeOn(String node) {
        return free.getOrDefault(node, 0);
    }

    private void add(String runId, Input input) {
        decisions.computeIfAbsent(runId, _ -> new ArrayList<>()).add(input);
    }
}
