package dev.conclave.runapi.access;

import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.Resource;
import com.nimbusds.jose.util.ResourceRetriever;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * The issuer's signing keys, found by OpenID Connect discovery. They are fetched again after five minutes, or for a JWT
 * with an unknown key, and outlast an outage of an hour.
 */
final class IssuerKeys implements JWKSource<SecurityContext> {
    private static final Logger LOG = LoggerFactory.getLogger(IssuerKeys.class);
    private static final int PATIENCE_MILLIS = 3000;
    private static final int MAX_BYTES = 512 * 1024;

    /** Anyone can send a JWT with an unknown key, and must not be able to flood the issuer with it. */
    private static final Duration BETWEEN_FETCHES = Duration.ofSeconds(2);

    private final String issuer;
    private final ResourceRetriever http = new DefaultResourceRetriever(PATIENCE_MILLIS, PATIENCE_MILLIS, MAX_BYTES);
    private final JWKSource<SecurityContext> cached;
    private volatile boolean answered;

    IssuerKeys(String issuer) {
        this.issuer = issuer;
        cached = JWKSourceBuilder.create(discoveryUrl(issuer), this::fetch)
                .refreshAheadCache(false)
                .rateLimited(BETWEEN_FETCHES.toMillis())
                .outageTolerant(Duration.ofHours(1).toMillis())
                .build();
    }

    @Override
    public List<JWK> get(JWKSelector wanted, @Nullable SecurityContext context) throws KeySourceException {
        try {
            return cached.get(wanted, context);
        } catch (RateLimitReachedException e) {
            if (answered) {
                return List.of(); // The keys are fresh, and this is not one of them.
            }
            throw e;
        }
    }

    private Resource fetch(URL discovery) throws IOException {
        try {
            Resource keys = http.retrieveResource(keysUrl(
                    Json.MAPPER.readTree(http.retrieveResource(discovery).getContent())));
            answered = true;
            return keys;
        } catch (IOException | JacksonException | IllegalArgumentException e) {
            answered = false;
            LOG.atWarn()
                    .addKeyValue("issuer", issuer)
                    .addKeyValue("cause", e.toString())
                    .log("Could not fetch the OIDC issuer's keys");
            throw new IOException("Could not fetch the keys of " + issuer, e);
        }
    }

    private URL keysUrl(JsonNode description) throws IOException {
        String named = description.path("issuer").asString("");
        if (!named.equals(issuer)) {
            throw new IOException("It calls itself '" + Texts.shorten(named, 200) + "'; set oidc.issuer to that");
        }
        URI keys = URI.create(description.path("jwks_uri").asString(""));
        if (!OidcSettings.isProtected(keys)) {
            throw new IOException("Its jwks_uri is not an https URL");
        }
        return keys.toURL();
    }

    private static URL discoveryUrl(String issuer) {
        try {
            return URI.create(issuer.replaceFirst("/$", "") + "/.well-known/openid-configuration")
                    .toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
