package dev.conclave.runapi.scheduling;

import dev.conclave.runapi.plan.AgentPlan;
import dev.conclave.runapi.plan.AgentSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The little of an agent's plan that scheduling it and showing it need, so that neither has to read the plan.
 *
 * @param backend null for an agent that needs no sandbox
 */
public record Outline(
        List<String> after,
        @Nullable String backend,
        int timeoutSeconds,
        @Nullable String role,
        @Nullable String model,
        boolean shell) {

    Outline on(String otherBackend) {
        return new Outline(after, otherBackend, timeoutSeconds, role, model, shell);
    }

    static Outline of(AgentPlan plan) {
        AgentSettings settings = plan.settings();
        return new Outline(
                plan.after(),
                settings.runsLocally() ? null : plan.sandbox().backend(),
                plan.timeoutSeconds(),
                settings.role(),
                settings.model(),
                settings.opensShell());
    }
}
