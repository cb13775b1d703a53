package dev.conclave.scheduler.state;

import dev.conclave.scheduler.plan.AgentPlan;
import dev.conclave.scheduler.plan.AgentSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The little of an agent's plan that scheduling it and showing it need, so that neither has to read the plan.
 *
 * @param backend null for an agent that needs no sandbox
 */
public record AgentOutline(
        List<String> after,
        @Nullable String backend,
        int timeoutSeconds,
        @Nullable String role,
        @Nullable String model,
        boolean shell) {

    AgentOutline on(String otherBackend) {
        return new AgentOutline(after, otherBackend, timeoutSeconds, role, model, shell);
    }

    static AgentOutline of(AgentPlan plan) {
        AgentSettings settings = plan.settings();
        return new AgentOutline(
                plan.after(),
                settings.runsLocally() ? null : plan.sandbox().backend(),
                plan.timeoutSeconds(),
                settings.role(),
                settings.model(),
                settings.opensShell());
    }
}
