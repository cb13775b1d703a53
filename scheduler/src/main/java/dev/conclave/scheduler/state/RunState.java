package dev.conclave.scheduler.state;

import dev.conclave.kit.budgets.Spender;
import dev.conclave.protocol.JobKind;
import dev.conclave.protocol.Status;
import dev.conclave.scheduler.plan.AgentPlan;
import dev.conclave.scheduler.plan.AskRules;
import dev.conclave.scheduler.plan.Inheritance;
import dev.conclave.scheduler.plan.ParentLink;
import dev.conclave.scheduler.plan.RepositorySource;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.plan.WorkspacePlan;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of a run. It holds no task, answer or other long text, since it is written again on each change.
 *
 * @param frozen whether a freeze holds its live agents; the dispatcher holds back the others
 * @param openCalls the model calls that were allowed and have no outcome yet, by request id
 * @param deniedToPreparation the first few host entries that the job that prepares the run lacked
 * @param meters those of the attempts that are not yet paid in full
 * @param reachedHosts the first that its sandboxes reached, where it opens a pull request that lists them
 */
public record RunState(
        Terms terms,
        RunPhase phase,
        boolean paused,
        boolean frozen,
        List<AgentState> agents,
        List<String> openCalls,
        List<String> deniedHosts,
        List<String> deniedToPreparation,
        List<BilledTime> meters,
        List<SentMessage> messages,
        List<HostQuestion> questions,
        List<HostRuling> rulings,
        @Nullable PanelState panel,
        List<String> reachedHosts) {

    /**
     * What never changes.
     *
     * @param judge the outline of the agents that synthesis asks for, if it can have any
     * @param judgeName the name that the run file gives them
     * @param job the outline of its jobs, where it has a repository or a setup
     * @param prices US dollars a minute, for each backend that is not free
     */
    public record Terms(
            int maxConcurrent,
            @Nullable AgentOutline judge,
            @Nullable String judgeName,
            @Nullable AgentOutline job,
            @Nullable RepositorySource source,
            boolean runsSetup,
            @Nullable BigDecimal maxCostUsd,
            Map<String, BigDecimal> prices,
            int askSeconds,
            @Nullable ParentLink parent,
            boolean opensPullRequest,
            List<String> webhooks) {}

    /** A state of release 0.1.0 has none stored. */
    @Override
    public PanelState panel() {
        return Objects.requireNonNullElse(panel, PanelState.PLAIN);
    }

    public static RunState accepted(RunPlan plan) {
        Inheritance inheritance = plan.inheritance();
        ParentLink parent = inheritance == null ? null : inheritance.link();
        Map<String, String> kept = parent == null ? Map.of() : parent.kept();
        List<AgentState> agents = plan.agents().stream()
                .flatMap(entry ->
                        entry.names().stream().map(name -> AgentState.waiting(name, AgentOutline.of(entry), null)))
                .map(agent -> kept.containsKey(agent.name())
                        ? agent.with(new AgentProgress.Done(kept.get(agent.name()), null))
                        : agent)
                .toList();
        AskRules ask = plan.ask();
        AgentPlan judge = plan.judge();
        WorkspacePlan workspace = plan.workspace();
        AgentOutline job = workspace == null ? null : AgentOutline.of(workspace.jobs());
        var terms = new Terms(
                plan.maxConcurrent(),
                judge == null ? null : AgentOutline.of(judge),
                judge == null || judge.names().isEmpty() ? null : judge.names().getFirst(),
                job,
                workspace == null ? null : workspace.source(),
                workspace != null && !workspace.setup().isEmpty(),
                plan.maxCostUsd(),
                plan.prices(),
                ask == null ? 0 : ask.seconds(),
                parent,
                workspace != null && workspace.openPullRequest(),
                plan.webhooks());
        if (job != null) {
            String name = RunStateMachine.freeName("setup", plan.agentNames()::contains);
            agents = Stream.concat(
                            agents.stream(),
                            Stream.of(
                                    AgentState.waiting(name, job, new AgentState.Origin(0, 0, JobKind.PREPARE, null))))
                    .toList();
        }
        return fresh(terms, new RunPhase.Working(0), agents, PanelState.of(plan.panel(), kept));
    }

    private static RunState fresh(Terms terms, RunPhase phase, List<AgentState> agents, PanelState panel) {
        return new RunState(
                terms, phase, false, false, agents, List.of(), List.of(), List.of(), List.of(), List.of(), List.of(),
                List.of(), panel, List.of());
    }

    public static RunState rejected(Instant now) {
        return hollow(Status.REJECTED, now);
    }

    /** A run of which nothing is known but its status. */
    public static RunState hollow(String status, Instant since) {
        return fresh(
                new Terms(0, null, null, null, null, false, null, Map.of(), 0, null, false, List.of()),
                new RunPhase.Ended(status, since),
                List.of(),
                PanelState.PLAIN);
    }

    public String status() {
        return switch (phase) {
            case RunPhase.Ended ended -> ended.status();
            case RunPhase.Cancelling _ -> Status.RUNNING;
            case RunPhase.Settling settling ->
                settling.status().equals(Status.CANCELLED) ? Status.RUNNING : Status.SYNTHESIZING;
            case RunPhase.Synthesizing _ -> paused ? Status.PAUSED : statusAfterFirstRound();
            case RunPhase.Working _ when paused -> Status.PAUSED;
            case RunPhase.Working working when working.round() > 0 -> statusAfterFirstRound();
            case RunPhase.Working _ ->
                agents.stream()
                                .filter(agent -> !isKept(agent))
                                .allMatch(agent -> agent.site() == null && agent.attempt() <= 1 && !agent.done())
                        ? Status.QUEUED
                        : Status.RUNNING;
        };
    }

    private String statusAfterFirstRound() {
        return agents.stream().anyMatch(agent -> agent.origin() == null && !agent.done() && !panel().isReserve(agent))
                ? Status.RUNNING
                : Status.SYNTHESIZING;
    }

    public Optional<Instant> finishedAt() {
        return phase instanceof RunPhase.Ended ended ? Optional.of(ended.at()) : Optional.empty();
    }

    public Optional<AgentState> agent(String name) {
        return agents.stream().filter(agent -> agent.name().equals(name)).findFirst();
    }

    /** Whether it has been cancelled, and has yet to end. */
    public boolean isStopping() {
        return phase instanceof RunPhase.Cancelling
                || (phase instanceof RunPhase.Settling settling
                        && settling.status().equals(Status.CANCELLED));
    }

    /** Whether the agent stands still, by its own switch, by the run's or by a freeze. */
    public boolean holds(AgentState agent) {
        return !agent.done()
                && (paused || agent.paused() || (frozen && agent.progress() instanceof AgentProgress.Live));
    }

    private boolean isKept(AgentState agent) {
        ParentLink parent = terms.parent();
        return parent != null && parent.kept().containsKey(agent.name());
    }

    /** The agents of the run file that no other comes after. */
    public List<AgentState> candidates() {
        Set<String> followed = agents.stream()
                .flatMap(agent -> agent.outline().after().stream())
                .collect(Collectors.toSet());
        return agents.stream()
                .filter(agent -> agent.origin() == null && !followed.contains(agent.name()))
                .toList();
    }

    public List<AgentState> judges() {
        return agents.stream().filter(agent -> agent.origin() != null).toList();
    }

    public Optional<AgentState> preparation() {
        return PreparationTransitions.among(agents);
    }

    /** The branch of the agent's latest attempt. A retry has its own, since only its maker may push to a branch. */
    public Optional<String> branchOf(String runId, AgentState agent) {
        RepositorySource source = terms.source();
        if (source == null
                || agent.attempt() == 0
                || agent.outline().backend() == null
                || agent.does(JobKind.PREPARE)
                || agent.does(JobKind.CHECK)) {
            return Optional.empty();
        }
        // The parent's agents have made the branches of that name.
        String named = terms.parent() == null ? source.branch() : null;
        String branch = source.branchPrefix() + runId + "-" + agent.name();
        if (named != null) {
            branch = agent.does(JobKind.PULL_REQUEST) ? named : named + "-fork-" + (agents.indexOf(agent) + 1);
        }
        return Optional.of(agent.attempt() == 1 ? branch : branch + "-a" + agent.attempt());
    }

    public BigDecimal costUsd() {
        return agents.stream().map(agent -> agent.usage().costUsd()).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    /** A call is refused when its worst case does not fit, which may be long before most of the budget is spent. */
    boolean isLowOnMoney() {
        return terms.maxCostUsd() != null
                && (Spender.isLow(costUsd(), terms.maxCostUsd())
                        || agents.stream()
                                .anyMatch(agent -> agent.progress() instanceof AgentProgress.Live live
                                        && Status.BUDGET.equals(live.stop())));
    }

    /** False when a call had no price, or when the run ended with a call or a sandbox that was never settled. */
    public boolean costComplete() {
        return agents.stream().noneMatch(agent -> agent.usage().unpriced())
                && (finishedAt().isEmpty() || (openCalls.isEmpty() && meters.isEmpty()));
    }

    public SlotNeeds needs() {
        Set<String> done =
                agents.stream().filter(AgentState::done).map(AgentState::name).collect(Collectors.toSet());
        List<String> nodes = agents.stream()
                .flatMap(agent -> agent.progress() instanceof AgentProgress.Live live
                        ? Stream.of(live.node())
                        : Stream.<String>empty())
                .toList();
        boolean prepared = preparation().map(AgentState::done).orElse(true);
        // While synthesis is asked whether they are needed, no agent starts. A check, which may spare one, goes first.
        boolean mayStart = !(phase instanceof RunPhase.Synthesizing);
        List<SlotNeeds.Ready> ready = agents.stream()
                .filter(agent -> mayStart && !panel().isReserve(agent))
                .sorted(Comparator.comparing(agent -> agent.origin() == null))
                .filter(agent -> prepared || agent.does(JobKind.PREPARE))
                .filter(agent -> agent.waits()
                        && !holds(agent)
                        && done.containsAll(agent.outline().after()))
                .map(agent -> new SlotNeeds.Ready(agent.name(), agent.outline().backend()))
                .toList();
        Instant phaseDeadline = switch (phase) {
            case RunPhase.Settling settling -> settling.deadline();
            case RunPhase.Synthesizing synthesizing -> synthesizing.deadline();
            default -> null;
        };
        Instant deadline = Stream.concat(
                        Stream.ofNullable(phaseDeadline),
                        questions.stream().filter(HostQuestion::isOpen).map(HostQuestion::expiresAt))
                .min(Comparator.naturalOrder())
                .orElse(null);
        List<String> backends =
                agents.stream().flatMap(agent -> agent.backendHeld().stream()).toList();
        return new SlotNeeds(ready, terms.maxConcurrent() - nodes.size(), nodes, backends, deadline);
    }
}
