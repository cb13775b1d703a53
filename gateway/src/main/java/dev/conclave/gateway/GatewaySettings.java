package dev.conclave.gateway;

import dev.conclave.gateway.budget.NamedBudgets;
import dev.conclave.gateway.catalog.ModelCatalog;
import dev.conclave.gateway.git.ForgeSettings;
import dev.conclave.gateway.mcp.RemoteMcpServer;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.tools.BrokeredApi;
import dev.conclave.gateway.tools.SearchSettings;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The gateway's sections of the configuration.
 *
 * @param lease how long after its gateway's death a model call is charged
 * @param fetchTime how long a fetch may take, with its redirects
 */
public record GatewaySettings(
        ModelCatalog catalog,
        Map<String, BrokeredApi> apis,
        Map<String, RemoteMcpServer> mcpServers,
        SearchSettings search,
        UpstreamSettings upstream,
        ForgeSettings forge,
        NamedBudgets budgets,
        Duration lease,
        Duration fetchTime) {

    static GatewaySettings read(Configuration configuration, Value root) {
        return new GatewaySettings(
                ModelCatalog.read(configuration, root),
                BrokeredApi.readAll(configuration, root.get("apis")),
                RemoteMcpServer.readAll(configuration, root.get("mcp_servers")),
                SearchSettings.read(root.get("web_search")),
                UpstreamSettings.read(root.get("gateway")),
                ForgeSettings.read(root.get("git")),
                NamedBudgets.read(configuration, root.get("budgets")),
                Duration.ofSeconds(root.get("gateway")
                        .get("lease_seconds")
                        .integer(1, 3600)
                        .orElse(20)),
                Duration.ofSeconds(root.get("gateway")
                        .get("fetch_seconds")
                        .integer(1, 3600)
                        .orElse(30)));
    }

    List<Secret> secrets() {
        return Stream.of(
                        catalog.secrets(),
                        apis.values().stream().flatMap(api -> api.secrets().stream()),
                        mcpServers.values().stream().flatMap(server -> server.secrets().stream()),
                        Stream.ofNullable(search.key()),
                        upstream.secrets(),
                        forge.secrets())
                .flatMap(Function.identity())
                .toList();
    }
}
