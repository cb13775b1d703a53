package dev.conclave.runapi.scheduling;

import dev.conclave.runapi.plan.AgentPlan;
import dev.conclave.runapi.plan.RunPlan;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of a run. It holds no task, answer or other long text, since it is written again on each change.
 *
 * @param openCalls the model calls that were allowed and have no outcome yet, by request id
 */
public record Run(
        Terms terms,
        Phase phase,
        boolean paused,
        List<Agent> agents,
        List<String> openCalls,
        List<String> deniedHosts) {

    /**
     * What never changes.
     *
     * @param judge the outline of the agents that synthesis asks for, if it can have any
     * @param judgeName the name that the run file gives them
     */
    public record Terms(
            int maxConcurrent,
            @Nullable Outline judge,
            @Nullable String judgeName) {}

    public static Run accepted(RunPlan plan) {
        List<Agent> agents = plan.agents().stream()
                .flatMap(entry -> entry.names().stream().map(name -> Agent.waiting(name, Outline.of(entry), null)))
                .toList();
        AgentPlan judge = plan.judge();
        var terms = new Terms(
                plan.maxConcurrent(),
                judge == null ? null : Outline.of(judge),
                judge == null || judge.names().isEmpty() ? null : judge.names().getFirst());
        return new Run(terms, new Phase.Working(0), false, agents, List.of(), List.of());
    }

    public static Run rejected(Instant now) {
        return new Run(
                new Terms(0, null, null),
                new Phase.Ended(Status.REJECTED, now),
                false,
                List.of(),
                List.of(),
                List.of());
    }

    public String status() {
        return switch (phase) {
            case Phase.Ended ended -> ended.status();
            case Phase.Cancelling _ -> Status.RUNNING;
            case Phase.Settling settling ->
                settling.status().equals(Status.CANCELLED) ? Status.RUNNING : Status.SYNTHESIZING;
            case Phase.Synthesizing _ -> paused ? Status.PAUSED : Status.SYNTHESIZING;
            case Phase.Working _ when paused -> Status.PAUSED;
            case Phase.Working working when working.round() > 0 -> Status.SYNTHESIZING;
            case Phase.Working _ ->
                agents.stream().allMatch(agent -> agent.site() == null && agent.attempt() <= 1 && !agent.done())
                        ? Status.QUEUED
                        : Status.RUNNING;
        };
    }

    public Optional<Instant> finishedAt() {
        return phase instanceof Phase.Ended ended ? Optional.of(ended.at()) : Optional.empty();
    }

    public Optional<Agent> agent(String name) {
        return agents.stream().filter(agent -> agent.name().equals(name)).findFirst();
    }

    /** Whether the agent stands still, by its own switch or by the run's. */
    public boolean holds(Agent agent) {
        return !agent.done() && (paused || agent.paused());
    }

    /** The agents of the run file that no other comes after. */
    public List<Agent> candidates() {
        Set<String> followed = agents.stream()
                .flatMap(agent -> agent.outline().after().stream())
                .collect(Collectors.toSet());
        return agents.stream()
                .filter(agent -> agent.origin() == null && !followed.contains(agent.name()))
                .toList();
    }

    public List<Agent> judges() {
        return agents.stream().filter(agent -> agent.origin() != null).toList();
    }

    public BigDecimal costUsd() {
        return agents.stream().map(agent -> agent.usage().costUsd()).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    /** False when a call had no price, or when the run ended with a call that never got its outcome. */
    public boolean costComplete() {
        return agents.stream().noneMatch(agent -> agent.usage().unpriced())
                && (finishedAt().isEmpty() || openCalls.isEmpty());
    }

    public Needs needs() {
        Set<String> done = agents.stream().filter(Agent::done).map(Agent::name).collect(Collectors.toSet());
        List<String> nodes = agents.stream()
                .flatMap(agent -> agent.progress() instanceof Progress.Live live
                        ? Stream.of(live.node())
                        : Stream.<String>empty())
                .toList();
        List<Needs.Ready> ready = agents.stream()
                .filter(agent -> agent.waits()
                        && !holds(agent)
                        && done.containsAll(agent.outline().after()))
                .map(agent -> new Needs.Ready(agent.name(), agent.outline().backend()))
                .toList();
        Instant deadline = phase instanceof Phase.Settling settling ? settling.deadline() : null;
        return new Needs(ready, terms.maxConcurrent() - nodes.size(), nodes, deadline);
    }
}
