package dev.conclave.scheduler.plan;

import java.util.List;

/**
 * One entry of {@code agents}, which its replicas share.
 *
 * @param names one for each replica; none for a judge that takes the name that synthesis gives it
 * @param after the agents that it waits for, replicas spelled out
 * @param settings with every default filled in, and the role's prompt in the system prompt
 */
public record AgentPlan(
        List<String> names, List<String> after, int timeoutSeconds, SandboxPlan sandbox, AgentSettings settings) {

    public AgentPlan comingAfter(List<String> predecessors) {
        return new AgentPlan(names, predecessors, timeoutSeconds, sandbox, settings);
    }
}
