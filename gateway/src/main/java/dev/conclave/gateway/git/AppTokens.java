package dev.conclave.gateway.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The tokens of GitHub Apps. Each opens one repository, and is replaced some minutes before it expires. */
final class AppTokens {
    private static final Duration MARGIN = Duration.ofMinutes(5);

    private record Issued(Secret token, Instant renewal) {}

    private final Url apiUrl;
    private final UpstreamClient upstreams;
    private final Clock clock;
    private final Map<String, Issued> byRepository = new ConcurrentHashMap<>();

    AppTokens(Url apiUrl, UpstreamClient upstreams, Clock clock) {
        this.apiUrl = apiUrl;
        this.upstreams = upstreams;
        this.clock = clock;
    }

    Secret tokenFor(Credential.App app, RepositoryName repository, ConnectionScope scope) throws Refusal {
        byRepository.values().removeIf(issued -> !clock.instant().isBefore(issued.renewal()));
        Issued issued = byRepository.get(repository.key());
        if (issued == null) {
            try {
                issued = issue(app, repository, scope);
            } catch (IOException | JacksonException | DateTimeParseException e) {
                // A parser's message may quote the reply, and with it the token.
                throw fault(app, repository, e instanceof IOException ? scope.explain(e) : "its reply makes no sense");
            }
            byRepository.put(repository.key(), issued);
        }
        return issued.token();
    }

    void forget(RepositoryName repository) {
        byRepository.remove(repository.key());
    }

    private Issued issue(Credential.App app, RepositoryName repository, ConnectionScope scope)
            throws IOException, Refusal {
        var headers = new RepositoryAccess(jwtOf(app)).apiHeaders();
        Url lookup = apiUrl.append("/repos/" + repository + "/installation");
        long installation = ask(UpstreamRequest.of("GET", lookup, headers, new byte[0]), app, repository, scope)
                .path("id")
                .asLong();
        UpstreamRequest request = UpstreamRequest.of(
                "POST",
                apiUrl.append("/app/installations/" + installation + "/access_tokens"),
                headers,
                Json.MAPPER.writeValueAsBytes(Map.of("repositories", List.of(repository.name()))));
        JsonNode reply = ask(request, app, repository, scope);
        return new Issued(
                new Secret(reply.required("token").asString()),
                Instant.parse(reply.required("expires_at").asString()).minus(MARGIN));
    }

    private JsonNode ask(UpstreamRequest request, Credential.App app, RepositoryName repository, ConnectionScope scope)
            throws IOException, Refusal {
        try (UpstreamReply reply = upstreams.sendToConfigured(request, scope)) {
            return switch (reply.status()) {
                case 200, 201 -> Json.MAPPER.readTree(reply.readAll(1 << 20));
                case 401 ->
                    throw fault(app, repository, "check its app_id and private_key_file, and this machine's clock");
                case 404, 422 ->
                    throw fault(app, repository, "there is no such repository, or the app is not installed on it");
                case 301, 302, 307, 308 -> throw fault(app, repository, "it has moved. Use its new name");
                default ->
                    throw ForgeRateLimit.in(reply, clock.instant())
                            .orElseGet(() -> fault(app, repository, "GitHub answered " + reply.status()));
            };
        }
    }

    /** Dated a minute back, for a clock that is ahead of GitHub's. */
    private Secret jwtOf(Credential.App app) {
        long now = clock.instant().getEpochSecond();
        String signed = encode(Json.MAPPER.writeValueAsBytes(Map.of("alg", "RS256", "typ", "JWT"))) + "."
                + encode(Json.MAPPER.writeValueAsBytes(Map.of("iss", app.appId(), "iat", now - 60, "exp", now + 480)));
        try {
            Signature rsa = Signature.getInstance("SHA256withRSA");
            rsa.initSign(app.key());
            rsa.update(signed.getBytes(UTF_8));
            return new Secret(signed + "." + encode(rsa.sign()));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Could not sign with the key of git.auth." + app.name(), e);
        }
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private static Refusal fault(Credential.App app, RepositoryName repository, String why) {
        return new Refusal(
                502,
                "upstream_error",
                "The GitHub App of git.auth.%s got no token for %s: %s.".formatted(app.name(), repository, why));
    }
}
