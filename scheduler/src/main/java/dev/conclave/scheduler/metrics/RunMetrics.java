package dev.conclave.scheduler.metrics;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.Status;
import dev.conclave.scheduler.state.AgentProgress;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.AgentUsage;
import dev.conclave.scheduler.state.Command;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.state.RunStateMachine;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.RunResult;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Histogram;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Counts and logs what the scheduler has committed. It follows the run's state and not the events, so an event that
 * comes twice counts once, and the sum over all instances is the whole.
 */
public final class RunMetrics {
    private static final Logger LOG = LoggerFactory.getLogger(RunMetrics.class);
    private static final double[] SECONDS = {1, 5, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200};
    private static final Set<String> AGENT_ENDS = Set.copyOf(Status.OF_ENDED_AGENTS);
    private static final Set<String> FAILURES =
            Stream.of(FailureKind.values()).map(FailureKind::word).collect(Collectors.toSet());
    private static final Map<String, ToLongFunction<AgentUsage>> TOKEN_KINDS = Map.of(
            "input", AgentUsage::input,
            "output", AgentUsage::output,
            "cache_read", AgentUsage::cacheRead,
            "cache_write", AgentUsage::cacheWrite);

    private final Counter runs;
    private final Histogram runTimes;
    private final Counter agents;
    private final Counter retries;
    private final Counter tokens;
    private final Counter cost;

    public RunMetrics(Metrics metrics) {
        runs = metrics.counter("conclave_runs_finished_total", "Runs that have ended.", "status");
        runTimes = metrics.histogram("conclave_run_duration_seconds", "From a run's acceptance to its end.", SECONDS);
        agents = metrics.counter(
                "conclave_agents_finished_total", "Agents that have ended.", "environment", "status", "failure");
        retries = metrics.counter(
                "conclave_attempts_retried_total", "Attempts that were lost and are run again.", "environment");
        tokens =
                metrics.counter("conclave_tokens_total", "Tokens that the gateway has metered.", "environment", "kind");
        cost = metrics.counter("conclave_cost_usd_total", "What the gateway has charged.", "environment");
        // Prometheus sees no increase in the first sample of a series.
        List.of(Status.SUCCEEDED, Status.FAILED, Status.CANCELLED, Status.REJECTED)
                .forEach(runs::initLabelValues);
        for (String environment : Metrics.ENVIRONMENTS) {
            retries.initLabelValues(environment);
            cost.initLabelValues(environment);
            TOKEN_KINDS.keySet().forEach(kind -> tokens.initLabelValues(environment, kind));
            AGENT_ENDS.forEach(status -> agents.initLabelValues(environment, status, Metrics.NONE));
            FAILURES.forEach(failure -> agents.initLabelValues(environment, Status.FAILED, failure));
        }
    }

    /** Call it in the step's transaction. */
    public void onStep(String runId, RunState before, RunStateMachine.Step step) {
        afterCommit(() -> {
            Map<String, AgentState> earlier =
                    before.agents().stream().collect(Collectors.toMap(AgentState::name, was -> was));
            for (AgentState agent : step.run().agents()) {
                AgentState was = earlier.get(agent.name());
                if (was != null && !was.equals(agent)) {
                    changed(runId, was, agent);
                }
            }
            for (Command command : step.commands()) {
                if (command instanceof Command.KeepOutcome(String name, AgentFinished outcome)) {
                    ended(runId, step.run().agent(name).orElseThrow(), outcome);
                }
            }
        });
    }

    /** Call it in the transaction that ends the run. */
    public void onResult(RunResult result) {
        afterCommit(() -> {
            runs.labelValues(result.getStatus()).inc();
            if (!result.getStatus().equals(Status.REJECTED)) {
                long millis = Duration.between(result.getCreatedAt(), result.getFinishedAt())
                        .toMillis();
                runTimes.observe(Math.max(0, millis) / 1000.0);
            }
            LOG.atInfo()
                    .addKeyValue("run", result.getId())
                    .addKeyValue("status", result.getStatus())
                    .addKeyValue("cost_usd", result.getCostUsd())
                    .log("A run has ended");
        });
    }

    static String environmentOf(AgentState agent) {
        return agent.outline().backend() == null ? Metrics.LOCAL : Metrics.SANDBOX;
    }

    private void changed(String runId, AgentState was, AgentState agent) {
        String environment = environmentOf(agent);
        TOKEN_KINDS.forEach((kind, count) -> tokens.labelValues(environment, kind)
                .inc(Math.max(0, count.applyAsLong(agent.usage()) - count.applyAsLong(was.usage()))));
        double charged = agent.usage().costUsd().subtract(was.usage().costUsd()).doubleValue();
        cost.labelValues(environment).inc(Math.max(0, charged));
        if (was.progress() instanceof AgentProgress.Live && agent.progress() instanceof AgentProgress.Waiting) {
            retries.labelValues(environment).inc();
            LOG.atWarn().addKeyValue("attempt", keyOf(runId, was)).log("An attempt was lost, and runs again");
        } else if (agent.status().equals(Status.RUNNING) && !was.status().equals(Status.RUNNING)) {
            LOG.atInfo().addKeyValue("attempt", keyOf(runId, agent)).log("An agent has started");
        }
    }

    private void ended(String runId, AgentState agent, AgentFinished outcome) {
        Failure failure = outcome.getFailure();
        String status = Metrics.bounded(outcome.getStatus(), AGENT_ENDS);
        String kind = Metrics.bounded(failure == null ? null : failure.getKind(), FAILURES);
        agents.labelValues(environmentOf(agent), status, kind).inc();
        LOG.atInfo()
                .addKeyValue("attempt", keyOf(runId, agent))
                .addKeyValue("status", status)
                .addKeyValue("failure", kind)
                .log("An agent has ended");
    }

    private static String keyOf(String runId, AgentState agent) {
        return new Attempt(runId, agent.name(), agent.attempt()).key();
    }

    private static void afterCommit(Runnable counting) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            // Unlike in afterCommit, a fault here is logged and does not reach the scheduler.
            @Override
            public void afterCompletion(int status) {
                if (status == STATUS_COMMITTED) {
                    counting.run();
                }
            }
        });
    }
}
