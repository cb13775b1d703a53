package dev.conclave.scheduler.placement;

import dev.conclave.scheduler.plan.SandboxPlan;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.ManagerState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The room that is left on each backend. A manager chooses where an {@code auto} attempt runs, so until it has said so
 * the attempt takes room on every backend that it might choose.
 */
final class BackendCapacity {
    private final CapacityLimits capacity;
    private final Map<String, Integer> room;

    BackendCapacity(CapacityLimits capacity) {
        this.capacity = capacity;
        room = new HashMap<>(capacity.limits());
    }

    void take(String backend) {
        aliasesOf(backend).forEach(alias -> room.computeIfPresent(alias, (_, left) -> left - 1));
    }

    boolean isSwitchedOff(String backend) {
        return capacity.inactive().containsAll(aliasesOf(backend));
    }

    /** What the manager says of the active backends that could serve. */
    Stream<BackendState> offers(ManagerState manager, String backend) {
        return manager.getBackends().stream()
                .filter(state -> aliasesOf(backend).contains(state.getAlias()) && isActive(state.getAlias()));
    }

    /**
     * The backend to put in the task, if that manager can have the attempt now. A full backend is waited for, and is
     * never a reason to use another. {@code auto} is narrowed where the manager must not have the choice.
     */
    Optional<String> choose(ManagerState manager, String backend) {
        List<String> ready = offers(manager, backend)
                .filter(BackendState::getReady)
                .map(BackendState::getAlias)
                .toList();
        if (ready.isEmpty() || !ready.stream().allMatch(this::isOpen)) {
            return Optional.empty();
        }
        return Optional.of(aliasesOf(backend).stream().allMatch(this::isOpen) ? backend : ready.getFirst());
    }

    private boolean isOpen(String alias) {
        return isActive(alias) && room.getOrDefault(alias, 1) > 0;
    }

    private boolean isActive(String alias) {
        return !capacity.inactive().contains(alias);
    }

    static List<String> aliasesOf(String backend) {
        return backend.equals(SandboxPlan.AUTO) ? SandboxPlan.LOCAL_BACKENDS : List.of(backend);
    }
}
