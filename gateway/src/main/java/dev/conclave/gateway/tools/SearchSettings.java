package dev.conclave.gateway.tools;

import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.kit.document.Value;
import org.jspecify.annotations.Nullable;

/** The {@code web_search} section. Without a key the tool is off. */
public record SearchSettings(Url baseUrl, @Nullable Secret key) {
    public static SearchSettings read(Value section) {
        return new SearchSettings(
                UpstreamSettings.baseUrl(section.get("base_url"))
                        .orElseGet(() -> Url.parse("https://google.serper.dev")),
                UpstreamSettings.headerValue(section.get("api_key")).orElse(null));
    }
}
