package dev.conclave.scheduler.plan;

import dev.conclave.kit.text.Json;
import dev.conclave.schemas.McpPolicy;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/** The MCP servers of one agent. */
public record AgentMcp(List<Server> servers, Map<String, McpRules> granted) {
    public static final AgentMcp NONE = new AgentMcp(List.of(), Map.of());

    /** One with no command is the operator's, behind the gateway. */
    public record Server(String name, List<String> command) {}

    /**
     * Those that the agent names, of which a remote one counts only if it is granted.
     *
     * @param chosen a list of {@link Server} as JSON, or null for all that are granted
     */
    public static AgentMcp of(@Nullable String chosen, Map<String, McpRules> granted) {
        List<Server> servers = chosen == null
                ? granted.keySet().stream()
                        .sorted()
                        .map(name -> new Server(name, List.of()))
                        .toList()
                : Json.MAPPER.readValue(chosen, new TypeReference<>() {});
        return new AgentMcp(
                servers.stream()
                        .filter(server -> !server.command().isEmpty() || granted.containsKey(server.name()))
                        .toList(),
                granted);
    }

    /** As an assignment has them. */
    public @Nullable String toJson() {
        return servers.isEmpty() ? null : Json.MAPPER.writeValueAsString(servers);
    }

    /** What the gateway is to let this agent use. */
    public Map<String, McpPolicy> toPolicy() {
        return granted.entrySet().stream()
                .filter(entry -> servers.contains(new Server(entry.getKey(), List.of())))
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().toPolicy()));
    }
}
