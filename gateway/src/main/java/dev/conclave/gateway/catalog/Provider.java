package dev.conclave.gateway.catalog;

import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.policy.FeatureAllowlist;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.upstream.ConfiguredHeaders;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hc.core5.http.Header;
import org.jspecify.annotations.Nullable;

/**
 * A server of models. One that runs locally may need no key.
 *
 * @param apis those that it speaks, its own first
 */
public record Provider(
        String name,
        List<ProviderApi> apis,
        Url baseUrl,
        @Nullable Secret key,
        ConfiguredHeaders headers,
        FeatureAllowlist allowlist) {
    static final String OPENROUTER = "openrouter";

    private static final String BETA = "anthropic-beta";
    private static final Set<String> PUBLIC_HEADERS = Set.of(BETA, "http-referer", "x-title", "user-agent");

    /** A shorter value, such as {@code production}, may be an ordinary word, which masking would take out of replies. */
    private static final int SECRET_LENGTH = 16;

    /** Its own API, which decides how it takes its key and which models go to it unasked. */
    public ProviderApi api() {
        return apis.getFirst();
    }

    public boolean speaks(ProviderApi api) {
        return apis.contains(api);
    }

    public boolean isOpenRouter() {
        return name.equals(OPENROUTER)
                || baseUrl.destination().host().toString().matches("(.+\\.)?openrouter\\.ai");
    }

    /** Where a route such as {@code /v1/messages} is served. */
    public Url urlOf(String route) {
        String base = baseUrl.path().replaceFirst("/+$", "");
        if (route.startsWith("/v1beta/") || route.startsWith("/v1/models/")) {
            // Gemini's two versions differ in what they take, so the caller's holds.
            return new Url(baseUrl.secure(), baseUrl.destination(), base.replaceFirst("/v1(beta)?$", "") + route);
        }
        String unversioned = route.substring("/v1".length());
        if (api() == ProviderApi.GEMINI) {
            // Google serves OpenAI's routes below its own.
            return urlOf("/v1beta" + (route.equals("/v1/models") ? "" : "/openai") + unversioned);
        }
        // By convention, OpenAI's base URL includes the version and Anthropic's does not.
        boolean hasVersion = base.endsWith("/v1") || (api() == ProviderApi.OPENAI && !base.isEmpty());
        return baseUrl.append(hasVersion ? unversioned : route);
    }

    /** The headers of a request in that API: the caller's, then the key, and over both the configured ones. */
    public List<Header> headersFor(ProviderApi spoken, List<Header> callers) {
        var all = new ArrayList<>(callers);
        if (spoken == ProviderApi.ANTHROPIC
                && all.stream().noneMatch(header -> header.getName().equalsIgnoreCase("anthropic-version"))) {
            all.add(HeaderFilter.of("anthropic-version", "2023-06-01"));
        }
        if (key != null) {
            all.add((api() == ProviderApi.GEMINI ? spoken : api()).headerOf(key));
        }
        headers.byName().forEach((header, value) -> {
            // Beta features add up.
            all.removeIf(given -> !header.equals(BETA)
                    && given.getName().toLowerCase(Locale.ROOT).equals(header));
            all.add(HeaderFilter.of(header, value.value()));
        });
        return all;
    }

    Stream<Secret> secrets() {
        Stream<Secret> longValues = headers.byName().entrySet().stream()
                .filter(header -> !PUBLIC_HEADERS.contains(header.getKey()))
                .map(header -> header.getValue())
                .filter(value -> value.value().length() >= SECRET_LENGTH);
        return Stream.concat(
                Stream.ofNullable(key),
                Stream.concat(headers.secrets().stream(), longValues).distinct());
    }
}
