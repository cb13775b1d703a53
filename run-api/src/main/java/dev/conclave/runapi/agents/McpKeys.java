package dev.conclave.runapi.agents;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.scheduler.plan.AgentMcp;
import dev.conclave.scheduler.plan.AgentSettings;
import dev.conclave.scheduler.plan.McpRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads {@code mcp}, which in a profile grants servers and in an agent chooses them. */
public final class McpKeys {
    private static final int MAX_ENTRIES = 200;

    /** A program of the user's own has no client to start a server for. */
    private static final Set<String> WITH_NO_CLIENT = Set.of("command", "shell");

    private McpKeys() {}

    /**
     * A profile's.
     *
     * @param configured the names in the {@code mcp_servers} section
     */
    public static Map<String, McpRules> grants(Value mcp, Collection<String> configured) {
        var grants = new LinkedHashMap<String, McpRules>();
        mcp.entries().forEach((name, grant) -> {
            if (!configured.contains(name)) {
                grant.problem("is not in mcp_servers, which has " + (configured.isEmpty() ? "none" : configured));
            }
            var rules = new McpRules(
                    grant.get("tools").texts(),
                    grant.get("resources").flag(false),
                    grant.get("prompts").flag(false),
                    grant.get("server_requests").flag(false));
            if (rules.tools().size() > MAX_ENTRIES) {
                grant.get("tools").problem("has more than " + MAX_ENTRIES + " entries; cover several with a *");
            } else if (rules.tools().isEmpty() && !rules.resources() && !rules.prompts()) {
                grant.problem("grants nothing; name its tools, as in {tools: [\"get_*\", search]}");
            }
            grants.put(name, rules);
        });
        return grants;
    }

    /** An agent's, as {@link AgentMcp} takes it. */
    public static String choice(Value mcp) {
        var servers = new ArrayList<AgentMcp.Server>();
        for (Value entry : mcp.list()) {
            boolean remote = isName(entry);
            Value name = remote ? entry : entry.get("name");
            var server =
                    new AgentMcp.Server(name.text(""), remote ? List.of() : AgentKeys.command(entry.get("command")));
            if (!remote && entry.entries().size() > 2) {
                entry.problem("may have only name and command; give variables in the agent's env");
            }
            if (!server.name().matches("[A-Za-z0-9][A-Za-z0-9_-]{0,31}")) {
                name.problem("must be a server's name, of up to 32 letters, digits, - and _");
            } else if (servers.stream().anyMatch(earlier -> earlier.name().equals(server.name()))) {
                name.problem("is given twice; remove one");
            } else if (servers.size() == MAX_ENTRIES) {
                mcp.problem("has more than " + MAX_ENTRIES + " servers");
                break;
            }
            servers.add(server);
        }
        return Json.MAPPER.writeValueAsString(servers);
    }

    /** Refuses what an agent has chosen and could not get. */
    public static void check(Value mcp, AgentSettings agent, Collection<String> granted) {
        if (agent.runsLocally() && !mcp.list().isEmpty()) {
            mcp.problem("has no effect with environment: local, where an agent has no tools; remove one of the two");
            return;
        }
        for (Value entry : mcp.list()) {
            if (isName(entry) && !granted.contains(entry.text(""))) {
                entry.problem("is not among the profile's MCP servers, which are "
                        + (granted.isEmpty() ? "none" : String.join(", ", granted)));
            } else if (!isName(entry) && WITH_NO_CLIENT.contains(String.valueOf(agent.driver()))) {
                entry.problem("has no effect with the " + agent.driver() + " driver; start that server yourself");
            }
        }
    }

    private static boolean isName(Value entry) {
        return !entry.json().isObject();
    }
}
