package dev.conclave.gateway.catalog;

import static dev.conclave.gateway.catalog.ProviderApi.ANTHROPIC;
import static dev.conclave.gateway.catalog.ProviderApi.GEMINI;
import static dev.conclave.gateway.catalog.ProviderApi.OPENAI;

import dev.conclave.gateway.policy.FeatureAllowlist;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.upstream.ConfiguredHeaders;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the {@code providers} section, and adds the usual providers whose keys are in the environment. */
final class ProviderReader {
    private record Usual(List<ProviderApi> apis, String baseUrl, String keyVariable) {}

    static final List<String> USUAL_NAMES = List.of("anthropic", "openai", Provider.OPENROUTER, "gemini");

    private static final Map<String, Usual> USUAL = Map.of(
            "anthropic",
            new Usual(List.of(ANTHROPIC), "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
            "openai",
            new Usual(List.of(OPENAI), "https://api.openai.com/v1", "OPENAI_API_KEY"),
            Provider.OPENROUTER,
            new Usual(List.of(OPENAI, ANTHROPIC), "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
            "gemini",
            new Usual(List.of(GEMINI, OPENAI), "https://generativelanguage.googleapis.com", "GEMINI_API_KEY"));

    private final Configuration configuration;

    ProviderReader(Configuration configuration) {
        this.configuration = configuration;
    }

    List<Provider> readAll(Value section) {
        var entries = new LinkedHashMap<>(section.entries());
        for (String name : USUAL_NAMES) {
            if (usual(name).flatMap(one -> variable(one.keyVariable())).isPresent()) {
                entries.putIfAbsent(name, absentEntry(section, name));
            }
        }
        return entries.entrySet().stream()
                .flatMap(entry -> read(entry.getKey(), entry.getValue()).stream())
                .toList();
    }

    /** Asking for one key would make all others of the section unknown, so each is asked for. */
    private static Value absentEntry(Value section, String name) {
        section.entries().keySet().forEach(section::get);
        return section.get(name);
    }

    private Optional<Provider> read(String name, Value entry) {
        Optional<Usual> usual = usual(name);
        List<ProviderApi> named = apisOf(entry.get("api"));
        List<ProviderApi> apis = usual.map(Usual::apis)
                .filter(own -> named.isEmpty() || named.equals(List.of(own.getFirst())))
                .orElse(named);
        Optional<Url> url =
                UpstreamSettings.baseUrl(entry.get("base_url")).or(() -> usual.map(one -> Url.parse(one.baseUrl())));
        Optional<Secret> key = entry.get("api_key").isPresent()
                ? UpstreamSettings.headerValue(entry.get("api_key"))
                : usual.flatMap(one -> variable(one.keyVariable()));
        ConfiguredHeaders headers = headersOf(name, entry);
        FeatureAllowlist allowlist = allowlistOf(entry.get("accept"));
        if (apis.isEmpty()) {
            entry.get("api").problem("is required; write anthropic or openai, or gemini");
        }
        if (url.isEmpty()) {
            entry.get("base_url").problem("is required; write a URL such as http://127.0.0.1:11434/v1");
        }
        return url.filter(_ -> !apis.isEmpty())
                .map(base -> new Provider(name, apis, base, key.orElse(null), headers, allowlist));
    }

    private ConfiguredHeaders headersOf(String name, Value entry) {
        ConfiguredHeaders headers = ConfiguredHeaders.read(configuration, entry, "providers", name);
        if (!name.equals("anthropic")) {
            return headers;
        }
        // A key that is linked to a person, and not to one workspace, is refused without it.
        return variable("ANTHROPIC_WORKSPACE_ID")
                .map(id -> headers.withDefault("anthropic-workspace-id", id))
                .orElse(headers);
    }

    private static List<ProviderApi> apisOf(Value api) {
        List<String> names =
                Stream.of(ProviderApi.values()).map(ProviderApi::toString).toList();
        return (api.json().isArray() ? api.list() : List.of(api))
                .stream()
                        .flatMap(one -> one.oneOf(names).stream())
                        .map(text -> ProviderApi.valueOf(text.toUpperCase(Locale.ROOT)))
                        .toList();
    }

    private static FeatureAllowlist allowlistOf(Value accept) {
        var accepted = new EnumMap<FeatureAllowlist.Kind, List<String>>(FeatureAllowlist.Kind.class);
        for (FeatureAllowlist.Kind kind : FeatureAllowlist.Kind.values()) {
            accepted.put(kind, accept.get(kind.key()).texts());
        }
        return new FeatureAllowlist(accepted);
    }

    private static Optional<Usual> usual(String name) {
        return Optional.ofNullable(USUAL.get(name));
    }

    private Optional<Secret> variable(String name) {
        return configuration.variable(name).map(String::strip).map(Secret::new);
    }
}
