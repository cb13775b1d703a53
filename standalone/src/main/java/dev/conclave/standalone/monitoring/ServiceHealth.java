package dev.conclave.standalone.monitoring;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.kit.service.HeartbeatSender;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.health.contributor.Health;
import org.springframework.dao.DataAccessException;

/** Whether one service can do its work. The other services are left out, so that their faults do not get it restarted. */
public record ServiceHealth(
        String service, List<BackgroundLoop> loops, HeartbeatSender heartbeats, List<Database> databases) {
    /** Down only for what a restart mends, so never for an outage of another server. */
    Health liveness() {
        return of(deadLoops());
    }

    public Health readiness() {
        var problems = new ArrayList<>(deadLoops());
        if (!heartbeats.areAcknowledged()) {
            problems.add(service + ": the broker does not take its heartbeats.");
        }
        try {
            databases.forEach(
                    database -> database.jdbc().sql("select 1").query().singleRow());
        } catch (DataAccessException _) {
            problems.add(service + ": the database does not answer.");
        }
        return of(problems);
    }

    static Health of(List<String> problems) {
        return problems.isEmpty()
                ? Health.up().build()
                : Health.down()
                        .withDetail("problems", String.join("\n", problems))
                        .build();
    }

    private List<String> deadLoops() {
        return loops.stream()
                .filter(loop -> loop.isRunning() && !loop.isAlive())
                .map(loop -> service + ": the loop " + loop.name() + " has died.")
                .toList();
    }
}
