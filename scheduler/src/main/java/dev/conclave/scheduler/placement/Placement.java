package dev.conclave.scheduler.placement;

import static java.util.Objects.requireNonNull;

import dev.conclave.scheduler.plan.SandboxPlan;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.state.SlotNeeds;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.ManagerState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Shares out the managers' slots. Each goes to the owner who holds the fewest, and among equals to the one with the
 * oldest run. Of an owner's runs it goes to the one that holds the fewest, and then to the oldest.
 *
 * <p>Owners who hold nothing take turns. Otherwise, with more owners than slots, the one with the oldest queue would get
 * back every slot that it frees.
 */
public final class Placement {
    private static final class Claim {
        final Demand run;
        final int age;
        final List<SlotNeeds.Ready> ready;
        int room;
        int held;

        Claim(Demand run, int age) {
            this.run = run;
            this.age = age;
            ready = new ArrayList<>(run.needs().ready());
            room = run.needs().room();
            held = run.needs().nodes().size();
        }
    }

    /** One owner, with those of their runs that may yet get a slot. */
    private static final class OwnerQueue {
        final PriorityQueue<Claim> claims = new PriorityQueue<>(
                Comparator.<Claim>comparingInt(claim -> claim.held).thenComparingInt(claim -> claim.age));
        final long lastServed;
        int held;

        OwnerQueue(long lastServed) {
            this.lastServed = lastServed;
        }
    }

    private static final Comparator<OwnerQueue> FAIREST = Comparator.<OwnerQueue>comparingInt(owner -> owner.held)
            .thenComparingLong(owner -> owner.held == 0 ? owner.lastServed : 0)
            .thenComparingInt(owner -> owner.claims.element().age);

    private final Map<String, Integer> profileRoom;
    private final Map<String, ManagerState> managers;
    private final BackendCapacity capacityLeft;
    private final Map<String, Integer> free = new TreeMap<>();
    private final Map<String, Boolean> isServed = new HashMap<>();

    /** The backends for which no slot was found. Nothing is freed meanwhile, so none is looked for again. */
    private final Set<@Nullable String> full = new HashSet<>();

    private final Map<String, List<Input>> decisions = new LinkedHashMap<>();

    private Placement(Map<String, ManagerState> managers, CapacityLimits capacity, Shares shares) {
        profileRoom = new HashMap<>(shares.profileLimits());
        capacityLeft = new BackendCapacity(capacity);
        this.managers = new TreeMap<>(managers);
        managers.forEach((node, manager) -> free.put(node, capacity.drained().contains(node) ? 0 : manager.getSlots()));
    }

    /**
     * The inputs for each run that gets any.
     *
     * @param runs every unfinished run, oldest first
     * @param managers the live ones, by node; while there is none, agents wait
     * @param awaited whether a run should wait for a backend that no manager has ready; otherwise its agents fail
     */
    public static Map<String, List<Input>> decide(
            List<Demand> runs,
            Map<String, ManagerState> managers,
            CapacityLimits capacity,
            Shares shares,
            BiPredicate<Demand, String> awaited) {
        var placement = new Placement(managers, capacity, shares);
        var owners = new HashMap<String, OwnerQueue>();
        runs.forEach(placement::countHeld);
        int age = 0;
        for (Demand run : runs) {
            OwnerQueue owner = owners.computeIfAbsent(
                    run.owner(), name -> new OwnerQueue(shares.lastServed().getOrDefault(name, 0L)));
            owner.held += run.needs().nodes().size();
            if (!run.needs().ready().isEmpty() && placement.hasRoomFor(run)) {
                owner.claims.add(new Claim(run, age++));
            }
            if (!managers.isEmpty()) {
                run.needs().ready().forEach(ready -> placement.refuseIfUnserved(run, ready, awaited));
            }
        }
        placement.serve(owners.values());
        return placement.decisions;
    }

    private void countHeld(Demand run) {
        SlotNeeds needs = run.needs();
        needs.nodes().forEach(node -> free.computeIfPresent(node, (_, slots) -> slots - 1));
        needs.backends().forEach(capacityLeft::take);
        profileRoom.computeIfPresent(
                run.profile(), (_, room) -> room - needs.nodes().size());
    }

    private boolean hasRoomFor(Demand run) {
        return profileRoom.getOrDefault(run.profile(), 1) > 0;
    }

    private void serve(Collection<OwnerQueue> owners) {
        var waiting = new PriorityQueue<>(FAIREST);
        owners.stream().filter(owner -> !owner.claims.isEmpty()).forEach(waiting::add);
        while (!waiting.isEmpty()) {
            OwnerQueue owner = waiting.remove();
            Claim claim = owner.claims.remove();
            if (claim.room > 0 && hasRoomFor(claim.run) && placeOne(claim)) {
                owner.held++;
                owner.claims.add(claim);
            }
            if (!owner.claims.isEmpty()) {
                waiting.add(owner);
            }
        }
    }

    private boolean placeOne(Claim claim) {
        for (SlotNeeds.Ready ready : claim.ready) {
            if (full.contains(ready.backend())) {
                continue;
            }
            Optional<Input.Placed> best = managers.keySet().stream()
                    .filter(node -> freeOn(node) > 0)
                    .flatMap(node -> placeOn(node, ready).stream())
                    .max(Comparator.comparingInt(placed -> freeOn(placed.node())));
            if (best.isPresent()) {
                free.merge(best.get().node(), -1, Integer::sum);
                Optional.ofNullable(best.get().narrowedTo())
                        .or(() -> Optional.ofNullable(ready.backend()))
                        .ifPresent(capacityLeft::take);
                profileRoom.computeIfPresent(claim.run.profile(), (_, room) -> room - 1);
                add(claim.run.runId(), best.get());
                claim.ready.remove(ready);
                claim.room--;
                claim.held++;
                return true;
            }
            full.add(ready.backend());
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
    private void refuseIfUnserved(Demand run, SlotNeeds.Ready ready, BiPredicate<Demand, String> awaited) {
        String backend = ready.backend();
        if (backend == null
                || isServed.computeIfAbsent(
                        backend,
                        _ -> managers.values().stream()
                                .flatMap(manager -> capacityLeft.offers(manager, backend))
                                .anyMatch(BackendState::getReady))
                || (!capacityLeft.isSwitchedOff(backend) && awaited.test(run, backend))) {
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
        add(run.runId(), new Input.Unplaceable(ready.agent(), reasons.toString()));
    }

    private int freeOn(String node) {
        return free.getOrDefault(node, 0);
    }

    private void add(String runId, Input input) {
        decisions.computeIfAbsent(runId, _ -> new ArrayList<>()).add(input);
    }
}
