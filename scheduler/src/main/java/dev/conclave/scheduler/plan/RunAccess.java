package dev.conclave.scheduler.plan;

import dev.conclave.schemas.Policy;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the agents of a run may reach. */
public record RunAccess(
        String profile,
        String networkMode,
        List<String> allow,
        List<String> allowPrivate,
        List<String> apis,
        Map<String, List<String>> toolAllow,
        boolean providerTools,
        @Nullable GitRules git,
        Map<String, McpRules> mcp) {
    public static final String PRIVATE = "private";
    public static final String ALLOWLIST = "allowlist";
    public static final String PUBLIC = "public";
    public static final List<String> MODES = List.of(PRIVATE, ALLOWLIST, PUBLIC);

    /** With no MCP server. */
    public RunAccess(
            String profile,
            String networkMode,
            List<String> allow,
            List<String> allowPrivate,
            List<String> apis,
            Map<String, List<String>> toolAllow,
            boolean providerTools,
            @Nullable GitRules git) {
        this(profile, networkMode, allow, allowPrivate, apis, toolAllow, providerTools, git, Map.of());
    }

    public RunAccess withNetwork(String mode, List<String> hosts) {
        return new RunAccess(profile, mode, hosts, allowPrivate, apis, toolAllow, providerTools, git, mcp);
    }

    public RunAccess withGit(GitRules rules) {
        return new RunAccess(profile, networkMode, allow, allowPrivate, apis, toolAllow, providerTools, rules, mcp);
    }

    /** It opens no MCP server, since those are chosen for each agent. */
    public Policy toPolicy() {
        return Policy.newBuilder()
                .setProfile(profile)
                .setNetworkMode(networkMode)
                .setAllow(allow)
                .setAllowPrivate(allowPrivate)
                .setApis(apis)
                .setToolAllow(toolAllow)
                .setProviderTools(providerTools)
                .setGit(git == null ? null : git.toPolicy())
                .build();
    }
}
