package dev.conclave.sandbox.supervision;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.schemas.AgentStarted;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.Event;
import io.prometheus.metrics.core.metrics.Histogram;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Measures each start, from when this manager hears of the task until it reports the worker started. */
public final class StartMetrics {
    private static final double[] SECONDS = {0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300};

    private final Map<String, Long> heardNanos = new ConcurrentHashMap<>();
    private final Histogram starts;

    /** Make it before the manager follows the tasks, so that it hears of each one first. */
    public StartMetrics(Metrics metrics, CompactedView<AgentTask> tasks) {
        starts = metrics.histogram(
                "conclave_agent_start_seconds",
                "From a task's arrival at its manager to a started worker.",
                SECONDS,
                "environment",
                "backend");
        tasks.addListener((key, task) -> {
            if (task == null || task.getStarted()) {
                heardNanos.remove(key);
            } else {
                heardNanos.putIfAbsent(key, System.nanoTime());
            }
        });
    }

    /** Takes note of a report on its way out, and gives it back. */
    public Event note(Event report) {
        AgentStarted started = report.getAgentStarted();
        String agent = report.getAgent();
        Integer attempt = report.getAttempt();
        if (started != null && agent != null && attempt != null) {
            Long heard = heardNanos.remove(new Attempt(report.getRunId(), agent, attempt).key());
            if (heard != null) {
                starts.labelValues(
                                started.getEnvironment(),
                                Objects.requireNonNullElse(started.getBackend(), Metrics.NONE))
                        .observe((System.nanoTime() - heard) / 1e9);
            }
        }
        return report;
    }
}
