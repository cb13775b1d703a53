package dev.conclave.scheduler.plan;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a run is to do. It is written once, and no later change of the configuration alters it.
 *
 * @param context JSON
 * @param files a JSON object from path to content
 * @param judge the pattern for the agents that synthesis asks for; null where it can have none
 * @param workspace null where it has neither a repository nor a setup
 * @param prices US dollars a minute, for each backend that is not free
 * @param ask null where a host that is not allowed is denied at once
 * @param inheritance null for a run that has no parent
 * @param webhooks the names of those that are told of it
 */
public record RunPlan(
        String task,
        Map<String, String> metadata,
        @Nullable String context,
        @Nullable String files,
        List<AttachedUpload> attachments,
        RunAccess access,
        int maxConcurrent,
        @Nullable BigDecimal maxCostUsd,
        List<AgentPlan> agents,
        String strategy,
        @Nullable AgentPlan judge,
        @Nullable WorkspacePlan workspace,
        Map<String, BigDecimal> prices,
        @Nullable AskRules ask,
        @Nullable Inheritance inheritance,
        @Nullable PanelPlan panel,
        List<String> webhooks) {
    /** The strategy of a run that only prepares its workspace, and so has no agents. */
    public static final String DRY_RUN = "dry_run";

    private static final BigDecimal PANEL_SHARE = new BigDecimal("0.9");

    /** The names of the agents, replicas spelled out, in order. */
    public List<String> agentNames() {
        return agents.stream().flatMap(agent -> agent.names().stream()).toList();
    }

    public AgentPlan agent(String name) {
        return agents.stream()
                .filter(agent -> agent.names().contains(name))
                .findFirst()
                .orElseThrow();
    }

    /** A plan of release 0.1.0 has none stored. */
    @Override
    public PanelPlan panel() {
        return requireNonNullElse(panel, PanelPlan.PLAIN);
    }

    /** This plan up to the point where its first agent would start. */
    public RunPlan asDryRun() {
        return copy(List.of(), DRY_RUN, null, PanelPlan.PLAIN, inheritance);
    }

    public RunPlan with(Inheritance taken) {
        return copy(agents, strategy, judge, panel(), taken);
    }

    public RunPlan with(PanelPlan rules) {
        return copy(agents, strategy, judge, rules, inheritance);
    }

    private RunPlan copy(
            List<AgentPlan> entries,
            String decider,
            @Nullable AgentPlan judging,
            PanelPlan rules,
            @Nullable Inheritance taken) {
        return new RunPlan(
                task,
                metadata,
                context,
                files,
                attachments,
                access,
                maxConcurrent,
                maxCostUsd,
                entries,
                decider,
                judging,
                workspace,
                prices,
                ask,
                taken,
                rules,
                webhooks);
    }

    public Optional<Inheritance.Fork> forkOf(String agent) {
        return Optional.ofNullable(inheritance).flatMap(taken -> taken.forkOf(agent));
    }

    /** Whether that is just the patch which the agent started with. */
    public boolean isInherited(String agent, String patch) {
        return forkOf(agent).map(Inheritance.Fork::patch).filter(patch::equals).isPresent();
    }

    /** What the run's own agents may spend. A tenth is kept back where a judge follows them. */
    public @Nullable BigDecimal panelBudgetUsd() {
        return maxCostUsd == null || judge == null ? maxCostUsd : maxCostUsd.multiply(PANEL_SHARE);
    }
}
