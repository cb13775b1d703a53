package dev.conclave.runapi.runfile;

import dev.conclave.kit.document.Value;
import dev.conclave.runapi.agents.AgentKeys;
import dev.conclave.runapi.agents.AgentResolver;
import dev.conclave.runapi.agents.DefaultModels;
import dev.conclave.runapi.agents.McpKeys;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.runapi.profiles.PolicyKeys;
import dev.conclave.runapi.profiles.Profile;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.scheduler.plan.AgentPlan;
import dev.conclave.scheduler.plan.AgentSettings;
import dev.conclave.scheduler.plan.GitRules;
import dev.conclave.scheduler.plan.RepositorySource;
import dev.conclave.scheduler.plan.RunAccess;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.plan.WorkspacePlan;
import dev.conclave.scheduler.settings.ExecutionConfig;
import dev.conclave.scheduler.settings.SettingsSnapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass over a run file. The plan that it gives means something only if no fault was reported. */
final class PlanReader {
    private static final String CHAIRMAN = "chairman";
    private static final String SUMMARY = "summary";
    private static final String CUSTOM = "custom";
    private static final List<String> STRATEGIES =
            List.of("voting", CHAIRMAN, SUMMARY, WorkspaceKeys.VERIFIED, CUSTOM, "none");
    private static final int SHELL_TIMEOUT_SECONDS = 3600;
    private static final int DEFAULT_MAX_CONCURRENT = 3;

    private final Value root;
    private final Profile profile;
    private final ProfileLimits ceiling;
    private final DefaultModels models;
    private final AgentResolver resolver;
    private final SettingsSnapshot settings;
    private final @Nullable ExecutionConfig workflow;
    private final SandboxResolver sandboxes;
    private final SandboxResolver.Wish runWish;

    /** The last parameter is told the message of each fault that is only a request for more than the profile gives. */
    PlanReader(
            Value root,
            Profiles profiles,
            String defaultProfile,
            DefaultModels models,
            SettingsSnapshot settings,
            Consumer<String> excesses) {
        this.settings = settings;
        this.root = root;
        Optional<Profile> chosen = profileOf(root.get("profile"), profiles, defaultProfile);
        // With no such profile the rest is still checked, but not against the bounds of the stand-in.
        profile = chosen.orElseGet(() -> profiles.byName().values().iterator().next());
        ceiling = new ProfileLimits(
                profile,
                (place, message) -> chosen.ifPresent(_ -> {
                    excesses.accept(message);
                    place.problem(message);
                }));
        this.models = models;
        resolver = new AgentResolver(models);
        workflow = root.get("workflow")
                .oneOf(settings.workflows().keySet())
                .map(settings.workflows()::get)
                .orElse(null);
        sandboxes = new SandboxResolver(profile, ceiling, settings);
        runWish = sandboxes.ofRun(root, workflow);
    }

    RunPlan read(int maxAgents, Predicate<String> uploaded, boolean hasBase) {
        var _ = root.get("id").parse(NameRule::check);
        var roster = new AgentRoster(root.get("agents"), maxAgents);
        ceiling.checkAgentCount(root.get("agents"), roster.size());
        List<AgentPlan> agents = roster.entries().stream()
                .map(entry ->
                        agent(entry.value(), entry.name(), entry.members()).comingAfter(roster.predecessorsOf(entry)))
                .toList();
        Value synthesis = root.get("synthesis");
        String strategy = synthesis
                .get("strategy")
                .oneOf(STRATEGIES)
                .orElse(synthesis.get("check").isPresent() ? WorkspaceKeys.VERIFIED : "voting");
        Optional<AgentPlan> judge = judge(synthesis, strategy);
        String files = RunInputs.files(root.get("files"));
        WorkspacePlan workspace = new WorkspaceKeys(root, ceiling, profile.git(), uploaded)
                .read(strategy, hasBase, sandboxes.timeoutSeconds(runWish), sandboxes.sandbox(runWish));
        if (workspace != null) {
            sandboxes.checkUsable(runWish);
        }
        if (!agents.isEmpty()
                && Stream.concat(agents.stream(), judge.stream())
                        .allMatch(agent -> agent.settings().runsLocally())) {
            if (files != null) {
                root.get("files")
                        .problem("has no effect, since a local agent has no workspace; put the text in context");
            }
            Stream.of(root.get("repository"), root.get("setup"), root.get("start"), synthesis.get("check"))
                    .filter(Value::isPresent)
                    .forEach(key -> key.problem(
                            "has no effect, since a local agent has no workspace; use environment: sandbox"));
        }
        boolean dryRun = root.get("dry_run").flag(false);
        if (dryRun && workspace == null) {
            root.get("dry_run").problem("has nothing to try; give the run a repository, a setup or a start command");
        }
        RunAccess access = ceiling.access(root.get("network"));
        var plan = new RunPlan(
                RunInputs.task(root.get("task")),
                RunInputs.metadata(root.get("metadata")),
                RunInputs.context(root.get("context")),
                files,
                RunInputs.attachments(root.get("attachments"), uploaded),
                access.withGit(gitRules(workspace)),
                PolicyKeys.maxConcurrent(root.get("max_concurrent"))
                        .or(() -> Optional.ofNullable(workflow).map(ExecutionConfig::maxConcurrent))
                        .orElse(DEFAULT_MAX_CONCURRENT),
                ceiling.maxCostUsd(root.get("max_cost_usd")),
                agents,
                strategy,
                judge.orElse(null),
                workspace,
                settings.prices(),
                ceiling.ask(root.get("network"), access),
                null,
                new PanelKeys(synthesis, strategy, roster.entries(), agents).read(),
                ceiling.webhooks(root.get("notify")));
        return dryRun ? plan.asDryRun() : plan;
    }

    private GitRules gitRules(@Nullable WorkspacePlan workspace) {
        return Optional.ofNullable(workspace)
                .map(WorkspacePlan::source)
                .map(RepositorySource::name)
                .filter(_ -> profile.anyRepository())
                .map(profile.git()::forOnly)
                .orElse(profile.git());
    }

    private AgentPlan agent(Value agent, String name, List<String> members) {
        SandboxResolver.Wish wish = sandboxes.over(runWish, agent);
        AgentSettings defaults = profile.agents().getOrDefault(name, AgentSettings.NONE);
        AgentSettings settings =
                resolver.resolve(agent, workflow == null ? defaults : defaults.in(workflow.environment()));
        McpKeys.check(agent.get("mcp"), settings, profile.access().mcp().keySet());
        if (!settings.runsLocally()) {
            sandboxes.checkUsable(wish);
        }
        return planOf(members, wish, priced(settings, agent.get("model")));
    }

    /** Under a budget the gateway refuses every call to a model that has no price, so the agent could only fail. */
    private AgentSettings priced(AgentSettings agent, Value key) {
        String model = agent.model();
        if (model != null && ceiling.maxCostUsd(root.get("max_cost_usd")) != null) {
            models.whyUnpriced(model).ifPresent(key::problem);
        }
        return agent;
    }

    private AgentPlan planOf(List<String> members, SandboxResolver.Wish wish, AgentSettings settings) {
        int timeoutSeconds = settings.opensShell() && wish.timeoutSeconds() == null
                ? ceiling.lowered(SHELL_TIMEOUT_SECONDS)
                : sandboxes.timeoutSeconds(wish);
        return new AgentPlan(members, List.of(), timeoutSeconds, sandboxes.sandbox(wish), settings);
    }

    private Optional<AgentPlan> judge(Value synthesis, String strategy) {
        Value model = synthesis.get("model");
        Value agent = synthesis.get("agent");
        boolean asksModel = strategy.equals(CHAIRMAN)
                || strategy.equals(SUMMARY)
                || (strategy.equals(WorkspaceKeys.VERIFIED) && model.isPresent());
        boolean misspelt = !synthesis.get("strategy").text(strategy).equals(strategy);
        if (model.isPresent() && !asksModel && !misspelt) {
            model.problem("has no effect with the " + strategy
                    + " strategy; remove it, or use chairman, summary or verified");
        }
        if (agent.isPresent() && !strategy.equals(CUSTOM) && !misspelt) {
            agent.problem("has no effect with the " + strategy + " strategy; remove it, or use strategy: custom");
        }
        if (asksModel) {
            return resolver.judge(AgentKeys.model(model), strategy.equals(SUMMARY) ? null : CHAIRMAN)
                    .map(settings -> planOf(List.of(), runWish, priced(settings, model)));
        }
        if (!strategy.equals(CUSTOM)) {
            return Optional.empty();
        }
        if (!agent.isPresent()) {
            agent.problem(
                    "is required by the custom strategy; write one such as {driver: command, command: [./judge]}");
            return Optional.empty();
        }
        Optional<String> name = agent.get("name").parse(NameRule::check);
        return Optional.of(agent(agent, name.orElse(""), name.stream().toList()));
    }

    private static Optional<Profile> profileOf(Value key, Profiles profiles, String defaultName) {
        Map<String, Profile> known = profiles.byName();
        if (key.isPresent()) {
            return key.oneOf(known.keySet()).map(known::get);
        }
        if (!known.containsKey(defaultName)) {
            key.problem("is required, since the server has no profile named " + defaultName + "; use one of: "
                    + String.join(", ", known.keySet()));
        }
        return Optional.ofNullable(known.get(defaultName));
    }
}
