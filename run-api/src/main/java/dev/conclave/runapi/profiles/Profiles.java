package dev.conclave.runapi.profiles;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.AddressRange;
import dev.conclave.kit.hosts.HostEntries;
import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.runapi.agents.AgentKeys;
import dev.conclave.runapi.agents.McpKeys;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.scheduler.plan.AgentSettings;
import dev.conclave.scheduler.plan.ProfileView;
import dev.conclave.scheduler.plan.RunAccess;
import dev.conclave.scheduler.plan.SandboxPlan;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@code profiles} section in force. A reload replaces all of it at once; accepted runs keep their plans. */
public final class Profiles implements ProfileView {
    public static final String DEFAULT = "default";

    private static final List<String> WEB_TOOLS = List.of("web_fetch", "web_search");

    private volatile Map<String, Profile> byName;

    private Profiles(Map<String, Profile> byName) {
        this.byName = byName;
    }

    /**
     * Reads the section.
     *
     * @param apis the names in the {@code apis} section
     * @param mcpServers those in {@code mcp_servers}
     * @param webhooks those in {@code webhooks}
     */
    public static Profiles read(
            Value section, Collection<String> apis, Collection<String> mcpServers, Collection<String> webhooks) {
        var profiles = new LinkedHashMap<String, Profile>();
        section.entries().forEach((name, profile) -> {
            if (!NameRule.isValid(name)) {
                profile.problem("is not a valid name; use up to 63 letters, digits, - and _");
            }
            profiles.put(name, profile(name, profile, apis, mcpServers, webhooks));
        });
        return new Profiles(
                profiles.isEmpty() ? Map.of(DEFAULT, forOperator(section.get(DEFAULT), webhooks)) : profiles);
    }

    public Map<String, Profile> byName() {
        return byName;
    }

    public void replaceWith(Profiles fresh) {
        byName = fresh.byName;
    }

    public OptionalInt maxQueuedRunsOf(String name) {
        Profile profile = byName.get(name);
        Integer most = profile == null ? null : profile.caps().maxQueuedRuns();
        return most == null ? OptionalInt.empty() : OptionalInt.of(most);
    }

    @Override
    public Map<String, Integer> concurrencyLimits() {
        var limits = new HashMap<String, Integer>();
        byName.forEach((name, profile) ->
                Optional.ofNullable(profile.caps().maxConcurrent()).ifPresent(most -> limits.put(name, most)));
        return limits;
    }

    @Override
    public Set<String> backendsInUse() {
        return byName.values().stream()
                .flatMap(profile -> Stream.concat(Stream.of(profile.sandbox().backend()), profile.backends().stream()))
                .collect(Collectors.toSet());
    }

    /** With no profiles the one user is the operator, who may ask for anything that keeps the agents isolated. */
    private static Profile forOperator(Value absent, Collection<String> webhooks) {
        Profile plain = profile(DEFAULT, absent, List.of(), List.of(), List.of());
        List<String> any = List.of(Profile.ANY);
        return new Profile(
                plain.sandbox(),
                BackendKind.all().stream()
                        .filter(BackendKind::isolates)
                        .map(BackendKind::alias)
                        .toList(),
                any,
                plain.caps(),
                plain.access(),
                any,
                Map.of(),
                plain.git(),
                true,
                List.copyOf(webhooks));
    }

    private static Profile profile(
            String name,
            Value profile,
            Collection<String> apis,
            Collection<String> mcpServers,
            Collection<String> webhooks) {
        Value mayUse = profile.get("sandbox").get("may_use");
        Value limits = profile.get("limits");
        var agents = new LinkedHashMap<String, AgentSettings>();
        profile.get("agents").entries().forEach((agent, defaults) -> agents.put(agent, AgentKeys.read(defaults)));
        return new Profile(
                sandbox(profile.get("sandbox")),
                each(mayUse.get("backends").list(), PolicyKeys::backend),
                mayUse.get("images").texts(),
                new Profile.Caps(
                        PolicyKeys.costUsd(limits.get("max_cost_usd")).orElse(null),
                        limits.get("max_agents").integer(1, 1_000_000).orElse(null),
                        PolicyKeys.timeoutSeconds(limits.get("timeout_seconds")).orElse(null),
                        PolicyKeys.maxConcurrent(limits.get("max_concurrent")).orElse(null),
                        limits.get("max_queued_runs").integer(1, 1_000_000).orElse(null)),
                access(name, profile, apis, mcpServers),
                each(
                        PolicyKeys.hostItems(profile.get("network").get("may_allow")),
                        item -> item.parse(entry -> entry.equals(Profile.ANY) ? entry : HostEntries.normalise(entry))),
                agents,
                GitKeys.read(profile.get("git")),
                false,
                each(profile.get("notify").list(), item -> item.oneOf(webhooks)));
    }

    private static Profile.SandboxRules sandbox(Value sandbox) {
        String backend = PolicyKeys.backend(sandbox.get("backend")).orElse(SandboxPlan.AUTO);
        return new Profile.SandboxRules(
                backend,
                PolicyKeys.image(sandbox.get("image")).orElse(null),
                PolicyKeys.memoryMb(sandbox.get("memory_mb")).orElse(null),
                sandbox.get("cpus")
                        .decimal(new BigDecimal("0.01"), BigDecimal.valueOf(1024))
                        .orElse(BigDecimal.TWO)
                        .doubleValue(),
                sandbox.get("user").oneOf(List.of("agent", "root")).orElse("agent"),
                sandbox.get("mounts").list().stream().map(Profiles::mount).toList(),
                sandbox.get("shm_mb").integer(1, 1 << 20).orElse(null),
                sandbox.get("runtime").parse(name -> runtime(name, backend)).orElse(null));
    }

    private static String runtime(String name, String backend) {
        if (!backend.equals(BackendKind.DOCKER.alias())) {
            throw new IllegalArgumentException("needs backend: docker, since no other backend has runtimes");
        }
        if (!name.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,62}")) {
            throw new IllegalArgumentException("is not a runtime's name; write one such as runsc");
        }
        return name;
    }

    private static SandboxPlan.HostMount mount(Value mount) {
        Value source = mount.get("source");
        if (source.text().isBlank()) {
            source.problem("is empty; name a file or a folder of the host");
        }
        Value target = mount.get("target");
        Path path = target.parse(Path::of).orElse(Path.of("")).normalize();
        if (!path.isAbsolute() || path.getNameCount() == 0) {
            target.problem("must be an absolute path below the root, such as /data");
        }
        return new SandboxPlan.HostMount(
                Configuration.path(source).map(Path::toString).orElse(""),
                path.toString(),
                mount.get("read_only").flag(true));
    }

    private static RunAccess access(
            String name, Value profile, Collection<String> apis, Collection<String> mcpServers) {
        Value network = profile.get("network");
        String mode = network.get("mode").oneOf(RunAccess.MODES).orElse(RunAccess.ALLOWLIST);
        List<String> allow = hosts(network.get("allow"));
        var toolAllow = new LinkedHashMap<String, List<String>>();
        for (String tool : WEB_TOOLS) {
            Value narrower = profile.get("tools").get(tool).get("allow");
            if (narrower.isPresent()) {
                toolAllow.put(tool, hosts(narrower));
            }
        }
        return new RunAccess(
                name,
                mode,
                // A file that extends another can close the network by the mode alone.
                mode.equals(RunAccess.PRIVATE) ? List.of() : allow,
                each(
                        network.get("allow_private").list(),
                        item -> item.parse(AddressRange::parse).map(AddressRange::toString)),
                each(profile.get("apis").list(), item -> item.oneOf(apis)),
                toolAllow,
                profile.get("provider_tools").flag(false),
                null,
                McpKeys.grants(profile.get("mcp"), mcpServers));
    }

    private static List<String> hosts(Value list) {
        return each(PolicyKeys.hostItems(list), item -> item.parse(HostEntries::normalise));
    }

    private static List<String> each(List<Value> items, Function<Value, Optional<String>> reader) {
        return items.stream()
                .flatMap(item -> reader.apply(item).stream())
                .distinct()
                .toList();
    }
}
