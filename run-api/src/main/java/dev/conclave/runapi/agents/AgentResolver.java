package dev.conclave.runapi.agents;

import dev.conclave.kit.document.Value;
import dev.conclave.protocol.drivers.DriverDescriptor.Trait;
import dev.conclave.scheduler.plan.AgentSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fills in what an agent leaves open: from the profile's defaults for its name, and then from the product's. */
public final class AgentResolver {
    private static final int DEFAULT_MAX_TURNS = 50;
    private static final List<String> DEFAULT_TOOLS = List.of("shell", "fs");

    private final DefaultModels models;

    public AgentResolver(DefaultModels models) {
        this.models = models;
    }

    /** A default that the agent's driver has no use for is dropped. Such a key of the agent's own is a fault. */
    public AgentSettings resolve(Value agent, AgentSettings defaults) {
        AgentSettings own = AgentKeys.read(agent);
        String name = Objects.requireNonNullElse(either(own.driver(), defaults.driver()), DriverKind.DEFAULT);
        DriverKind driver = DriverKind.of(name, own.environment() == null ? defaults.runsLocally() : own.runsLocally());
        if (own.driver() == null && agent.get("driver").isPresent()) {
            return own; // With the driver misspelt, every further fault would be a guess.
        }
        if (own.runsLocally() && !driver.local()) {
            agent.get("environment").problem("can be local only with the builtin driver; remove it, or the driver");
        }
        driver.refuseIgnoredKeys(agent);
        AgentSettings resolved = fill(driver, own, defaults);
        if (driver.descriptor().has(Trait.NEEDS_COMMAND) && resolved.command() == null) {
            agent.get("command")
                    .problem("is required by the " + name + " driver; write a list such as [python3, solve.py]");
        }
        List<String> efforts = driver.descriptor().efforts();
        if (resolved.reasoningEffort() != null && !efforts.contains(resolved.reasoningEffort())) {
            agent.get("reasoning_effort")
                    .problem("cannot be " + resolved.reasoningEffort() + " with the " + name + " driver; use one of "
                            + String.join(", ", efforts));
        }
        boolean meantAsCommand = own.command() != null;
        if (driver.needsModel() && resolved.model() == null && !meantAsCommand) {
            agent.get("model").problem(DefaultModels.whyNone(driver));
        }
        return resolved;
    }

    /** One model call with no tools. Empty where no model is named and there is no default. */
    public Optional<AgentSettings> judge(@Nullable String model, @Nullable String role) {
        AgentSettings own = AgentSettings.ofModel(model, role);
        return Optional.of(fill(DriverKind.LOCAL, own, AgentSettings.NONE)).filter(judge -> judge.model() != null);
    }

    private AgentSettings fill(DriverKind driver, AgentSettings own, AgentSettings defaults) {
        String role = either(own.role(), defaults.role());
        String model = either(own.model(), defaults.model());
        if (model == null && driver.needsModel()) {
            model = models.of(driver).orElse(null);
        }
        int turns = Objects.requireNonNullElse(either(own.maxTurns(), defaults.maxTurns()), DEFAULT_MAX_TURNS);
        return new AgentSettings(
                driver.key(),
                driver.local() ? AgentSettings.LOCAL : AgentSettings.SANDBOX,
                driver.uses("model") ? model : null,
                role,
                driver.uses("system_prompt")
                        ? RolePrompts.systemPrompt(role, either(own.systemPrompt(), defaults.systemPrompt()))
                        : null,
                turns,
                driver.uses("temperature") ? either(own.temperature(), defaults.temperature()) : null,
                driver.uses("max_tokens") ? either(own.maxTokens(), defaults.maxTokens()) : null,
                driver.uses("tools") ? either(either(own.tools(), defaults.tools()), DEFAULT_TOOLS) : null,
                driver.uses("env") ? merged(own.env(), defaults.env()) : null,
                driver.uses("working_directory") ? either(own.workingDirectory(), defaults.workingDirectory()) : null,
                driver.uses("command") ? either(own.command(), defaults.command()) : null,
                driver.uses("output") ? either(either(own.output(), defaults.output()), "text") : null,
                driver.uses("options") ? either(own.options(), defaults.options()) : null,
                either(own.outputSchema(), defaults.outputSchema()),
                driver.uses("reasoning_effort") ? either(own.reasoningEffort(), defaults.reasoningEffort()) : null,
                driver.uses("project_settings") ? either(own.projectSettings(), defaults.projectSettings()) : null,
                either(own.mcp(), defaults.mcp()));
    }

    private static @Nullable Map<String, String> merged(
            @Nullable Map<String, String> own, @Nullable Map<String, String> defaults) {
        if (own == null || defaults == null) {
            return either(own, defaults);
        }
        var all = new LinkedHashMap<>(defaults);
        all.putAll(own);
        return all;
    }

    private static <T> @Nullable T either(@Nullable T first, @Nullable T second) {
        return first != null ? first : second;
    }
}
