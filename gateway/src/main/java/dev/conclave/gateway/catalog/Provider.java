package dev.conclave.gateway.catalog;

import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A server of models. One that runs locally may need no key. */
public record Provider(
        String name, ProviderApi api, Url baseUrl, @Nullable Secret key) {
    private record Usual(String name, ProviderApi api, String baseUrl, String keyVariable) {}

    private static final List<Usual> USUAL = List.of(
            new Usual("anthropic", ProviderApi.ANTHROPIC, "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
            new Usual("openai", ProviderApi.OPENAI, "https://api.openai.com/v1", "OPENAI_API_KEY"),
            new Usual("openrouter", ProviderApi.OPENAI, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"));

    /** Those of the {@code providers} section, and then each usual one whose key variable is set. */
    static List<Provider> readAll(Configuration configuration, Value section) {
        var all = new LinkedHashMap<String, Provider>();
        section.entries()
                .forEach((name, value) ->
                        read(configuration, name, value).ifPresent(provider -> all.put(name, provider)));
        for (Usual usual : USUAL) {
            usualKey(configuration, usual)
                    .ifPresent(key -> all.putIfAbsent(
                            usual.name(), new Provider(usual.name(), usual.api(), Url.parse(usual.baseUrl()), key)));
        }
        return List.copyOf(all.values());
    }

    /** Where a route such as {@code /v1/messages} is served. */
    public Url urlOf(String route) {
        // By convention, OpenAI's base URL includes the version and Anthropic's does not.
        String base = baseUrl.path().replaceFirst("/+$", "");
        boolean hasVersion = base.endsWith("/v1") || (api == ProviderApi.OPENAI && !base.isEmpty());
        return baseUrl.append(hasVersion ? route.substring("/v1".length()) : route);
    }

    private static Optional<Provider> read(Configuration configuration, String name, Value value) {
        Optional<Usual> usual =
                USUAL.stream().filter(one -> one.name().equals(name)).findFirst();
        Optional<ProviderApi> api = value.get("api")
                .oneOf(List.of("anthropic", "openai"))
                .map(text -> ProviderApi.valueOf(text.toUpperCase(Locale.ROOT)))
                .or(() -> usual.map(Usual::api));
        Optional<Url> url =
                UpstreamSettings.baseUrl(value.get("base_url")).or(() -> usual.map(one -> Url.parse(one.baseUrl())));
        Optional<Secret> key = value.get("api_key").isPresent()
                ? UpstreamSettings.headerValue(value.get("api_key"))
                : usual.flatMap(one -> usualKey(configuration, one));
        if (api.isEmpty()) {
            value.get("api").problem("is required; write anthropic or openai");
        }
        if (url.isEmpty()) {
            value.get("base_url").problem("is required; write a URL such as http://127.0.0.1:11434/v1");
        }
        return api.flatMap(spoken -> url.map(base -> new Provider(name, spoken, base, key.orElse(null))));
    }

    private static Optional<Secret> usualKey(Configuration configuration, Usual usual) {
        return configuration.variable(usual.keyVariable()).map(String::strip).map(Secret::new);
    }
}
