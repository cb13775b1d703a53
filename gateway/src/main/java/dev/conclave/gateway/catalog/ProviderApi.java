package dev.conclave.gateway.catalog;

import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.secrets.Secret;
import java.util.Locale;
import org.apache.hc.core5.http.Header;

/** The family of wire formats that a provider speaks. */
public enum ProviderApi {
    ANTHROPIC,
    OPENAI,
    GEMINI;

    /** How a request shows the key. */
    public Header headerOf(Secret key) {
        return switch (this) {
            case ANTHROPIC -> HeaderFilter.of("x-api-key", key.value());
            case OPENAI -> HeaderFilter.of("Authorization", "Bearer " + key.value());
            case GEMINI -> HeaderFilter.of("x-goog-api-key", key.value());
        };
    }

    /** As the configuration names it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
