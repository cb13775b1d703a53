package dev.conclave.runapi.agents;

import dev.conclave.kit.document.Value;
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
        String name = Objects.requireNonNullElse(either(own.driver(), defaults.driver()), DriverKind.BUILTIN.key());
        DriverKind driver = DriverKind.of(name, own.environment() == null ? defaults.runsLocally() : own.runsLocally());
        if (own.driver() == null && agent.get("driver").isPresent()) {
            return own; // With the driver misspelt, every further fault would be a guess.
        }
        if (own.runsLocally() && driver != DriverKind.LOCAL) {
            agent.get("environment").problem("can be local only with the builtin driver; remove it, or the driver");
        }
        driver.refuseIgnoredKeys(agent);
        Value foreign = agent.get("options").get(driver == DriverKind.SHELL ? "args" : "detach");
        if (driver.uses("options") && foreign.isPresent()) {
            foreign.problem("is not an option of the " + driver.key() + " driver; remove it");
        }
        AgentSettings resolved = fill(driver, own, defaults);
        if (driver == DriverKind.COMMAND && resolved.command() == null) {
            agent.get("command").problem("is required by the command driver; write a list such as [python3, solve.py]");
        }
        boolean meantAsCommand = own.command() != null;
        if (driver.needsModel() && resolved.model() == null && !meantAsCommand) {
            agent.get("model").problem(DefaultModels.whyNone(driver));
        }
        return resolved;
    }

    /** One model call with no tools. Empty where no model is named and there is no default. */
    public Optional<AgentSettings> judge(@Nullable String model, @Nullable String role) {
        var own = new AgentSettings(
                null, null, model, role, null, null, null, null, null, null, null, null, null, null, null);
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
                driver == DriverKind.LOCAL ? AgentSettings.LOCAL : AgentSettings.SANDBOX,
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
                either(own.outputSchema(), defaults.outputSchema()));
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
