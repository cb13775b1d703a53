package dev.conclave.gateway.policy;

import dev.conclave.protocol.Denial;
import dev.conclave.schemas.McpPolicy;
import java.util.Set;
import org.springframework.util.PatternMatchUtils;

/** May an agent send this to an MCP server that it is granted? A method that is not named here is refused. */
public record McpMethodPolicy(String server, McpPolicy rules) {
    private static final Set<String> ALWAYS = Set.of(
            "initialize",
            "ping",
            "tools/list",
            "logging/setLevel",
            "notifications/initialized",
            "notifications/cancelled",
            "notifications/progress");

    /**
     * Decides.
     *
     * @param tool the name in a {@code tools/call}
     */
    public PolicyDecision decide(String method, String tool) {
        return switch (method) {
            case "tools/call" -> verdict(allowsTool(tool), "tools", "The tool '" + tool + "'");
            case "resources/list", "resources/templates/list", "resources/read" ->
                verdict(rules.getResources(), "resources", "A resource");
            case "prompts/list", "prompts/get" -> verdict(rules.getPrompts(), "prompts", "A prompt");
            default ->
                ALWAYS.contains(method)
                        ? new PolicyDecision.Allowed("the profile has mcp." + server)
                        : new PolicyDecision.Denied(
                                Denial.POLICY, "The gateway does not pass the MCP method " + method + ".");
        };
    }

    public boolean allowsTool(String name) {
        return rules.getTools().stream().anyMatch(pattern -> PatternMatchUtils.simpleMatch(pattern, name));
    }

    private PolicyDecision verdict(boolean allowed, String key, String what) {
        String setting = "mcp." + server + "." + key;
        return allowed
                ? new PolicyDecision.Allowed(setting + " allows it")
                : new PolicyDecision.Denied(
                        Denial.POLICY,
                        what + " of the MCP server '" + server + "' is not granted. Ask for it in the profile's "
                                + setting + ".");
    }
}
