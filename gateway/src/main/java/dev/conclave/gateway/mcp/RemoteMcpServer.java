package dev.conclave.gateway.mcp;

import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.upstream.ConfiguredHeaders;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An entry of {@code mcp_servers}.
 *
 * @param timeout for one request, to the end of its answer
 */
public record RemoteMcpServer(Url url, ConfiguredHeaders headers, Duration timeout) {
    public static Map<String, RemoteMcpServer> readAll(Configuration configuration, Value section) {
        var servers = new LinkedHashMap<String, RemoteMcpServer>();
        section.entries().forEach((name, entry) -> {
            if (!name.matches("[A-Za-z0-9][A-Za-z0-9_-]{0,31}")) {
                entry.problem("is part of its tools' names, so its name may have up to 32 letters, digits, - and _");
            }
            if (!entry.get("url").isPresent()) {
                entry.get("url").problem("is required; write a URL such as https://tracker.example/mcp");
            }
            ConfiguredHeaders headers = ConfiguredHeaders.read(configuration, entry, "mcp_servers", name);
            Duration timeout = Duration.ofSeconds(
                    entry.get("timeout_seconds").integer(1, 900).orElse(120));
            UpstreamSettings.baseUrl(entry.get("url"))
                    .ifPresent(url -> servers.put(name, new RemoteMcpServer(url, headers, timeout)));
        });
        return servers;
    }

    public List<Secret> secrets() {
        return headers.secrets();
    }
}
