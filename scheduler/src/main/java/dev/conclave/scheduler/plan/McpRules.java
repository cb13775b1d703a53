package dev.conclave.scheduler.plan;

import dev.conclave.schemas.McpPolicy;
import java.util.List;

/** What agents may use of one MCP server. In a tool's name, {@code *} stands for any characters. */
public record McpRules(List<String> tools, boolean resources, boolean prompts, boolean serverRequests) {
    McpPolicy toPolicy() {
        return McpPolicy.newBuilder()
                .setTools(tools)
                .setResources(resources)
                .setPrompts(prompts)
                .setServerRequests(serverRequests)
                .build();
    }
}
