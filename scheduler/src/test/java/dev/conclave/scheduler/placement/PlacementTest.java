package dev.conclave.scheduler.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.state.SlotNeeds;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.ManagerState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private static final BackendState DOCKER = new BackendState("docker", true, "20.10", List.of());
    private static final BackendState NO_DOCKER = new BackendState("docker", false, "No engine answers.", List.of());
    private static final BackendState PROCESS = new BackendState("process", true, "", List.of());
    private static final BackendState BUBBLEWRAP = new BackendState("bubblewrap", true, "0.8", List.of());
    private static final Shares NO_SHARES = new Shares(Map.of(), Map.of());
    private static final CapacityLimits UNLIMITED = new CapacityLimits(Set.of(), Set.of(), Map.of());

    @Test
    void shouldGiveEachSlotToTheRunThatHoldsFewest() {
        var runs = new LinkedHashMap<String, SlotNeeds>();
        runs.put("busy", needs("auto", 9, "one", "one"));
        runs.put("older", needs("auto", 9));
        runs.put("newer", needs("auto", 9));

        Map<String, List<Input>> decided = decide(runs, Map.of("one", manager(5, DOCKER)), UNLIMITED, true);

        assertThat(decided).containsOnlyKeys("older", "newer");
        assertThat(decided.get("older")).hasSize(2);
        assertThat(decided.get("newer")).hasSize(1);
    }

    @Test
    void shouldSpreadOverTheManagersThatHaveTheBackend() {
        var managers = Map.of("one", manager(2, DOCKER), "two", manager(2, DOCKER), "bare", manager(9, NO_DOCKER));

        assertThat(decide(Map.of("run", needs("docker", 3)), managers, UNLIMITED, true)
                        .get("run"))
                .containsExactly(
                        new Input.Placed("a0", "one"), new Input.Placed("a1", "two"), new Input.Placed("a2", "one"));
    }

    @Test
    void shouldNeverFallBackToAProcess() {
        var managers = Map.of("one", manager(2, NO_DOCKER, PROCESS));

        assertThat(decide(Map.of("run", needs("auto", 1)), managers, UNLIMITED, true)
                        .get("run"))
                .startsWith(
                        new Input.Unplaceable(
                                "a0",
                                "No sandbox manager has a backend that isolates agents ready.\ndocker on node one: No engine answers."));
        assertThat(decide(Map.of("run", needs(null, 1)), managers, UNLIMITED, true)
                        .get("run"))
                .containsExactly(new Input.Placed("a0", "one"));
    }

    @Test
    void shouldLetAgentsWaitWhileAManagerMayYetSpeak() {
        Map<String, SlotNeeds> runs = Map.of("run", needs("docker", 1));

        assertThat(decide(runs, Map.of(), UNLIMITED, true)).isEmpty();
        assertThat(decide(runs, Map.of("one", manager(2, NO_DOCKER)), UNLIMITED, false))
                .isEmpty();
    }

    @Test
    void shouldGiveADrainedManagerNothingAndLetAgentsWaitForIt() {
        var capacity = new CapacityLimits(Set.of("one"), Set.of(), Map.of());
        var managers = Map.of("one", manager(9, DOCKER), "two", manager(1, NO_DOCKER));

        assertThat(decide(Map.of("run", needs("docker", 3)), managers, capacity, true))
                .isEmpty();
        assertThat(decide(Map.of("run", needs(null, 3)), managers, capacity, true)
                        .get("run"))
                .containsExactly(new Input.Placed("a0", "two"));
    }

    @Test
    void shouldHoldABackendsLimitOverAllRunsAndManagers() {
        var runs = Map.of(
                "busy", needs("docker", 9, "one", "two"), "new", needs("docker", 9), "other", needs("bubblewrap", 2));
        var managers = Map.of("one", manager(9, DOCKER, BUBBLEWRAP), "two", manager(9, DOCKER));

        var decided = decide(runs, managers, new CapacityLimits(Set.of(), Set.of(), Map.of("docker", 3)), true);

        assertThat(decided).containsOnlyKeys("new", "other");
        assertThat(decided.get("new")).hasSize(1);
        assertThat(decided.get("other")).hasSize(2);
    }

    @Test
    void shouldCountAnAutoAttemptWhereverItMayLand() {
        for (String limited : List.of("docker", "bubblewrap")) {
            assertThat(placeAuto(new CapacityLimits(Set.of(), Set.of(), Map.of(limited, 1)), DOCKER, BUBBLEWRAP))
                    .containsExactly(new Input.Placed("a0", "one"));
        }
    }

    @Test
    void shouldTakeTheChoiceFromAManagerThatCouldChooseWrongly() {
        assertThat(placeAuto(new CapacityLimits(Set.of(), Set.of(), Map.of("docker", 1)), NO_DOCKER, BUBBLEWRAP))
                .containsExactly(new Input.Placed("a0", "one"), new Input.Placed("a1", "one", "bubblewrap"));
        assertThat(placeAuto(new CapacityLimits(Set.of(), Set.of("bubblewrap"), Map.of()), DOCKER, BUBBLEWRAP))
                .containsExactly(new Input.Placed("a0", "one", "docker"), new Input.Placed("a1", "one", "docker"));
    }

    @Test
    void shouldFailAnAgentWhoseBackendWasSwitchedOff() {
        var capacity = new CapacityLimits(Set.of(), Set.of("docker"), Map.of());

        assertThat(decide(Map.of("run", needs("docker", 1)), Map.of("one", manager(2, DOCKER)), capacity, true)
                        .get("run"))
                .hasOnlyElementsOfType(Input.Unplaceable.class)
                .startsWith(new Input.Unplaceable(
                        "a0",
                        "The agent needs the docker backend, which was switched off in the settings while it waited."));
    }

    @Test
    void shouldGiveTheNextSlotToTheOwnerWhoHoldsFewestHoweverLongAnotherQueueIs() {
        var runs = new ArrayList<Demand>();
        runs.add(new Demand("going", "ann", "p", needs("auto", 0, "one")));
        IntStream.range(0, 100).forEach(i -> runs.add(new Demand("queued-" + i, "ann", "p", needs("auto", 1))));
        runs.add(new Demand("late", "bob", "p", needs("auto", 1)));

        assertThat(share(runs, 2, NO_SHARES)).containsOnlyKeys("late");
        assertThat(share(runs, 3, NO_SHARES)).containsOnlyKeys("late", "queued-0");
    }

    @Test
    void shouldLetOwnersWhoHoldNothingTakeTurnsAndOtherwisePreferTheOldestRun() {
        var old = new Demand("old", "ann", "p", needs("auto", 1));
        var young = new Demand("young", "bob", "p", needs("auto", 1));
        var annWasLast = new Shares(Map.of(), Map.of("ann", 2L, "bob", 1L));
        List<Demand> bothHoldOne = List.of(
                new Demand("a", "ann", "p", needs("auto", 0, "one")),
                new Demand("b", "bob", "p", needs("auto", 0, "one")),
                old,
                young);

        assertThat(share(List.of(old, young), 1, NO_SHARES)).containsOnlyKeys("old");
        assertThat(share(List.of(old, young), 1, annWasLast)).containsOnlyKeys("young");
        assertThat(share(bothHoldOne, 3, annWasLast)).containsOnlyKeys("old");
    }

    @Test
    void shouldHoldAProfilesLimitOverItsOwnersAndLeaveTheRestToOthers() {
        List<Demand> runs = List.of(
                new Demand("a", "ann", "shop", needs("auto", 9, "one")),
                new Demand("b", "bob", "shop", needs("auto", 9)),
                new Demand("c", "bob", "other", needs("auto", 9)));

        Map<String, List<Input>> decided = share(runs, 8, new Shares(Map.of("shop", 2), Map.of()));

        assertThat(decided).containsOnlyKeys("b", "c");
        assertThat(decided.get("b")).hasSize(1);
        assertThat(decided.get("c")).hasSize(6);
    }

    private static Map<String, List<Input>> share(List<Demand> runs, int slots, Shares shares) {
        return Placement.decide(runs, Map.of("one", manager(slots, DOCKER)), UNLIMITED, shares, (_, _) -> false);
    }

    /** For the runs of one owner. */
    private static Map<String, List<Input>> decide(
            Map<String, SlotNeeds> runs, Map<String, ManagerState> managers, CapacityLimits capacity, boolean mayFail) {
        List<Demand> demands = runs.entrySet().stream()
                .map(run -> new Demand(run.getKey(), "admin", "default", run.getValue()))
                .toList();
        return Placement.decide(demands, managers, capacity, NO_SHARES, (_, _) -> !mayFail);
    }

    private static List<Input> placeAuto(CapacityLimits capacity, BackendState... backends) {
        return decide(Map.of("run", needs("auto", 2)), Map.of("one", manager(9, backends)), capacity, true)
                .get("run");
    }

    private static SlotNeeds needs(String backend, int room, String... nodes) {
        return new SlotNeeds(
                IntStream.range(0, 9)
                        .mapToObj(i -> new SlotNeeds.Ready("a" + i, backend))
                        .toList(),
                room,
                List.of(nodes),
                Stream.of(nodes).map(_ -> backend).toList(),
                null);
    }

    private static ManagerState manager(int slots, BackendState... backends) {
        return ManagerState.newBuilder()
                .setSlots(slots)
                .setBackends(List.of(backends))
                .build();
    }
}
