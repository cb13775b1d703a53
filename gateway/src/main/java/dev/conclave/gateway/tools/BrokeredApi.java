package dev.conclave.gateway.tools;

import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.upstream.ConfiguredHeaders;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * An entry of {@code apis}.
 *
 * @param headers by their names in lower case
 * @param secrets the parts of the headers that must not be shown
 */
public record BrokeredApi(Url baseUrl, Map<String, Secret> headers, Set<String> methods, List<Secret> secrets) {
    private static final List<String> METHODS = List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS");

    public static Map<String, BrokeredApi> readAll(Configuration configuration, Value section) {
        var apis = new LinkedHashMap<String, BrokeredApi>();
        section.entries().forEach((name, value) -> {
            if (!name.matches("[A-Za-z0-9][A-Za-z0-9_.-]*")) {
                value.problem("is part of a path, so its name may have only letters, digits, '.', '_' and '-'");
            }
            read(configuration, name, value).ifPresent(api -> apis.put(name, api));
        });
        return apis;
    }

    private static Optional<BrokeredApi> read(Configuration configuration, String name, Value api) {
        ConfiguredHeaders headers = ConfiguredHeaders.read(configuration, api, "apis", name);
        var methods = new TreeSet<String>();
        api.get("methods").list().forEach(method -> method.oneOf(METHODS).ifPresent(methods::add));
        if (!api.get("methods").isPresent()) {
            methods.addAll(List.of("GET", "HEAD"));
        }
        if (!api.get("base_url").isPresent()) {
            api.get("base_url").problem("is required; write a URL such as https://tracker.example/api");
        }
        return UpstreamSettings.baseUrl(api.get("base_url"))
                .map(url -> new BrokeredApi(url, headers.byName(), methods, headers.secrets()));
    }
}
