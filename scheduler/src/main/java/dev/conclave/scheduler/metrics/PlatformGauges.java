package dev.conclave.scheduler.metrics;

import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.metrics.Readings;
import dev.conclave.protocol.Status;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.cluster.PlatformHealth;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.store.UnfinishedRuns;
import dev.conclave.schemas.ManagerState;
import io.prometheus.metrics.core.metrics.Gauge;
import java.util.List;

/** How the whole platform stands. Every instance reports the same, so a query takes their maximum and not their sum. */
public final class PlatformGauges {
    private final PlatformHealth health;
    private final ClusterView cluster;
    private final UnfinishedRuns unfinished;

    PlatformGauges(Metrics metrics, PlatformHealth health, ClusterView cluster, UnfinishedRuns unfinished) {
        this.health = health;
        this.cluster = cluster;
        this.unfinished = unfinished;
        metrics.gauges(this::readServices);
        metrics.gauges(this::readRuns);
    }

    private void readServices(Readings readings) {
        readings.gauge("conclave_healthy", "1 when a run can be served.")
                .set(health.check().problems().isEmpty() ? 1 : 0);
        Gauge instances = readings.gauge("conclave_service_instances", "Instances that send heartbeats.", "service");
        cluster.missingServices().forEach(instances::initLabelValues);
        cluster.live().forEach(beat -> instances.labelValues(beat.getService()).inc());
        Gauge slots = readings.gauge("conclave_slots", "How many agents the live managers can run at once.");
        Gauge ready =
                readings.gauge("conclave_backend_managers", "Live managers that have the backend ready.", "backend");
        for (ManagerState manager : cluster.managers().values()) {
            slots.inc(manager.getSlots());
            manager.getBackends()
                    .forEach(backend -> ready.labelValues(backend.getAlias()).inc(backend.getReady() ? 1 : 0));
        }
    }

    private void readRuns(Readings readings) {
        Gauge runs = readings.gauge("conclave_runs_active", "Runs that have not ended.", "status");
        Gauge agents = readings.gauge("conclave_agents_active", "Agents that have not ended.", "environment", "status");
        List.of(Status.QUEUED, Status.RUNNING, Status.PAUSED, Status.SYNTHESIZING)
                .forEach(runs::initLabelValues);
        for (String environment : Metrics.ENVIRONMENTS) {
            List.of(Status.QUEUED, Status.RUNNING).forEach(status -> agents.initLabelValues(environment, status));
        }
        for (RunState run : unfinished.all()) {
            runs.labelValues(run.status()).inc();
            for (AgentState agent : run.agents()) {
                if (!agent.done()) {
                    agents.labelValues(RunMetrics.environmentOf(agent), agent.status())
                            .inc();
                }
            }
        }
    }
}
