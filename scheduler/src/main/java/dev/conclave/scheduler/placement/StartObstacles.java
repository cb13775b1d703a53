package dev.conclave.scheduler.placement;

import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.ManagerState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Why no run could start, although every service is up. Slots that are merely taken are no obstacle. */
public final class StartObstacles {
    private StartObstacles() {}

    /** Empty if one could. {@code backends} are those that the profiles give. */
    public static Optional<String> among(
            Map<String, ManagerState> managers, CapacityLimits capacity, Set<String> backends) {
        List<ManagerState> open = managers.entrySet().stream()
                .filter(manager -> !capacity.drained().contains(manager.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        if (open.isEmpty()) {
            return Optional.of("Every sandbox manager is drained, so no run can start. See: conclave undrain");
        }
        var offered = new BackendCapacity(capacity);
        boolean ready = open.stream()
                .filter(manager -> manager.getSlots() > 0)
                .flatMap(manager -> backends.stream().flatMap(backend -> offered.offers(manager, backend)))
                .anyMatch(BackendState::getReady);
        return ready
                ? Optional.empty()
                : Optional.of("No backend that a profile allows is ready and switched on, so no sandbox can start."
                        + " See: conclave doctor");
    }
}
