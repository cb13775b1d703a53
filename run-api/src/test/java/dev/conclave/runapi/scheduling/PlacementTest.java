package dev.conclave.runapi.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.ManagerState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private static final BackendState DOCKER = new BackendState("docker", true, "20.10", List.of());
    private static final BackendState NO_DOCKER = new BackendState("docker", false, "No engine answers.", List.of());
    private static final BackendState PROCESS = new BackendState("process", true, "", List.of());

    @Test
    void shouldGiveEachSlotToTheRunThatHoldsFewest() {
        var runs = new LinkedHashMap<String, Needs>();
        runs.put("busy", needs("auto", 9, "one", "one"));
        runs.put("older", needs("auto", 9));
        runs.put("newer", needs("auto", 9));

        Map<String, List<Input>> decided = Placement.decide(runs, Map.of("one", manager(5, DOCKER)), true);

        assertThat(decided).containsOnlyKeys("older", "newer");
        assertThat(decided.get("older")).hasSize(2);
        assertThat(decided.get("newer")).hasSize(1);
    }

    @Test
    void shouldSpreadOverTheManagersThatHaveTheBackend() {
        var managers = Map.of("one", manager(2, DOCKER), "two", manager(2, DOCKER), "bare", manager(9, NO_DOCKER));

        assertThat(Placement.decide(Map.of("run", needs("docker", 3)), managers, true)
                        .get("run"))
                .containsExactly(
                        new Input.Placed("a0", "one"), new Input.Placed("a1", "two"), new Input.Placed("a2", "one"));
    }

    @Test
    void shouldNeverFallBackToAProcess() {
        var managers = Map.of("one", manager(2, NO_DOCKER, PROCESS));

        assertThat(Placement.decide(Map.of("run", needs("auto", 1)), managers, true)
                        .get("run"))
                .startsWith(
                        new Input.Unplaceable(
                                "a0",
                                "No sandbox manager has a backend that isolates agents ready.\ndocker on node one: No engine answers."));
        assertThat(Placement.decide(Map.of("run", needs(null, 1)), managers, true)
                        .get("run"))
                .containsExactly(new Input.Placed("a0", "one"));
    }

    @Test
    void shouldLetAgentsWaitWhileAManagerMayYetSpeak() {
        Map<String, Needs> runs = Map.of("run", needs("docker", 1));

        assertThat(Placement.decide(runs, Map.of(), true)).isEmpty();
        assertThat(Placement.decide(runs, Map.of("one", manager(2, NO_DOCKER)), false))
                .isEmpty();
    }

    private static Needs needs(String backend, int room, String... nodes) {
        return new Needs(
                IntStream.range(0, 9)
                        .mapToObj(i -> new Needs.Ready("a" + i, backend))
                        .toList(),
                room,
                List.of(nodes),
                null);
    }

    private static ManagerState manager(int slots, BackendState... backends) {
        return ManagerState.newBuilder()
                .setSlots(slots)
                .setBackends(List.of(backends))
                .build();
    }
}
