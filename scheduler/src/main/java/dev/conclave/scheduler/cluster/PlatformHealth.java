package dev.conclave.scheduler.cluster;

import dev.conclave.scheduler.store.RunStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** Whether a run can be served now. */
public final class PlatformHealth {
    /**
     * One look.
     *
     * @param problems none when it can
     * @param activeRuns null while the database is away
     */
    public record Report(List<String> problems, @Nullable Integer activeRuns) {}

    private final RunStore store;
    private final ClusterView cluster;

    PlatformHealth(RunStore store, ClusterView cluster) {
        this.store = store;
        this.cluster = cluster;
    }

    public Report check() {
        var problems = new ArrayList<String>();
        Integer activeRuns = null;
        try {
            activeRuns = store.countUnfinished();
        } catch (DataAccessException _) {
            problems.add("The database does not answer.");
        }
        if (cluster.brokerAnswers()) {
            cluster.missingServices().forEach(service -> problems.add("No " + service + " is running."));
        } else {
            problems.add("The broker does not answer.");
        }
        return new Report(problems, activeRuns);
    }
}
