package dev.conclave.scheduler.cluster;

import dev.conclave.scheduler.placement.CapacityLimits;
import dev.conclave.scheduler.placement.StartObstacles;
import dev.conclave.scheduler.plan.ProfileView;
import dev.conclave.scheduler.store.FreezeStore;
import dev.conclave.scheduler.store.RunStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/** Whether a run can be served now. */
public final class PlatformHealth {
    /**
     * One look.
     *
     * @param problems none when it can
     * @param servicesAreUp whether the database, the broker and every service answer, whatever else is in the way
     * @param activeRuns null while the database is away
     */
    public record Report(
            List<String> problems,
            boolean servicesAreUp,
            @Nullable Integer activeRuns) {}

    private final RunStore store;
    private final FreezeStore freezes;
    private final ClusterView cluster;
    private final Supplier<CapacityLimits> capacity;
    private final ProfileView profiles;

    public PlatformHealth(
            RunStore store,
            FreezeStore freezes,
            ClusterView cluster,
            Supplier<CapacityLimits> capacity,
            ProfileView profiles) {
        this.store = store;
        this.freezes = freezes;
        this.cluster = cluster;
        this.capacity = capacity;
        this.profiles = profiles;
    }

    public Report check() {
        var problems = new ArrayList<String>();
        Integer activeRuns = null;
        Optional<String> obstacle = Optional.empty();
        try {
            obstacle = obstacle();
            activeRuns = store.countUnfinished();
        } catch (DataAccessException | TransactionException _) {
            problems.add("The database does not answer.");
        }
        if (cluster.brokerAnswers()) {
            cluster.missingServices().forEach(service -> problems.add("No " + service + " is running."));
        } else {
            problems.add("The broker does not answer.");
        }
        return problems.isEmpty()
                ? new Report(obstacle.stream().toList(), true, activeRuns)
                : new Report(problems, false, activeRuns);
    }

    private Optional<String> obstacle() {
        return freezes.all().stream().anyMatch(freeze -> freeze.getProfile() == null)
                ? Optional.of("Every profile is frozen, so no run can start. See: conclave unfreeze")
                : StartObstacles.among(cluster.managers(), capacity.get(), profiles.backendsInUse());
    }
}
