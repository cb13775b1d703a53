package dev.conclave.runapi;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import dev.conclave.runapi.access.AccessSettings;
import dev.conclave.runapi.agents.AgentKeys;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.runapi.webhooks.Webhook;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The sections of the configuration that this service reads. */
public record RunApiSettings(
        Profiles profiles, @Nullable String defaultModel, AccessSettings access, Map<String, Webhook> webhooks) {
    static final Set<String> SECTIONS = Set.of("profiles", "default_model", "oidc", "webhooks");

    static RunApiSettings read(Configuration configuration, Value root) {
        // Only the names of the brokered APIs and MCP servers are read: their secrets are the gateway's.
        Collection<String> apis = configuration.asWritten().path("apis").propertyNames();
        Collection<String> mcpServers =
                configuration.asWritten().path("mcp_servers").propertyNames();
        Profiles profiles = Profiles.read(
                root.get("profiles"),
                apis,
                mcpServers,
                configuration.asWritten().path("webhooks").propertyNames());
        return new RunApiSettings(
                profiles,
                AgentKeys.model(root.get("default_model")),
                AccessSettings.read(configuration, root, profiles.byName().keySet()),
                Webhook.readAll(root.get("webhooks")));
    }
}
