package dev.conclave.gateway.git;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.time.Clock;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Speaks to the forge with the credential that {@code repo_auth} gives a repository. */
public final class ForgeClient {
    private static final int MAX_JSON_BYTES = 1 << 20;

    private final UpstreamClient upstreams;
    private final Clock clock;
    private volatile ForgeSettings settings;
    private volatile AppTokens appTokens;

    public ForgeClient(ForgeSettings settings, UpstreamClient upstreams, Clock clock) {
        this.settings = settings;
        this.upstreams = upstreams;
        this.clock = clock;
        appTokens = new AppTokens(settings.apiUrl(), upstreams, clock);
    }

    public ForgeSettings settings() {
        return settings;
    }

    /** Takes up the credentials of a reload. The forge's addresses stay. */
    public synchronized void useCredentialsOf(ForgeSettings fresh) {
        appTokens = new AppTokens(settings.apiUrl(), upstreams, clock);
        settings = new ForgeSettings(
                settings.url(), settings.apiUrl(), fresh.auth(), fresh.repoAuth(), settings.maxPushBytes());
    }

    public RepositoryAccess accessTo(RepositoryName repository, ConnectionScope scope) throws Refusal {
        return switch (settings.credentialFor(repository).orElse(null)) {
            case null -> RepositoryAccess.ANONYMOUS;
            case Credential.PersonalToken personal -> new RepositoryAccess(personal.token());
            case Credential.App app -> new RepositoryAccess(appTokens.tokenFor(app, repository, scope));
        };
    }

    public UpstreamReply send(UpstreamRequest request, ConnectionScope scope) throws IOException {
        return upstreams.sendToConfigured(request, scope);
    }

    /** The JSON of a reply to a request of the gateway's own. Any other status than 200 is explained. */
    public JsonNode read(RepositoryName repository, UpstreamReply reply) throws IOException, Refusal {
        if (reply.status() != 200) {
            throw explain(repository, reply);
        }
        JsonNode json = Json.MAPPER.readTree(reply.readAll(MAX_JSON_BYTES));
        Optional<Refusal> limit =
                ForgeRateLimit.in(reply, json.at("/errors/0/message").asString(""), clock.instant());
        if (limit.isPresent()) {
            throw limit.get();
        }
        return json;
    }

    /** A failing reply in words. It is never passed on as 401, which would make git ask for a password. */
    public Refusal explain(RepositoryName repository, UpstreamReply reply) throws IOException {
        return ForgeRateLimit.in(reply, clock.instant()).orElseGet(() -> explain(repository, reply.status()));
    }

    private Refusal explain(RepositoryName repository, int status) {
        if (status == 401) {
            appTokens.forget(repository);
        }
        String credential = settings.credentialNameFor(repository);
        String forge = settings.url().authority();
        if (credential == null && (status == 401 || status == 403 || status == 404)) {
            return new Refusal(
                    403,
                    "no_credential",
                    "%s needs a credential for %s, or has no such repository. Check the name, or add it to git.repo_auth."
                            .formatted(forge, repository));
        }
        return switch (status) {
            case 401, 403 ->
                new Refusal(
                        403,
                        "credential_refused",
                        "%s refused the credential git.auth.%s for %s (%d). Check that it is valid and has the permission."
                                .formatted(forge, credential, repository, status));
            case 404 ->
                new Refusal(
                        404,
                        "not_found",
                        "%s has no repository %s, or hides it from the credential git.auth.%s. Check the name."
                                .formatted(forge, repository, credential));
            case 301, 302, 307, 308 ->
                new Refusal(
                        404, "not_found", "%s says that %s has moved. Use its new name.".formatted(forge, repository));
            default ->
                new Refusal(502, "upstream_error", "%s answered %d for %s.".formatted(forge, status, repository));
        };
    }

    /** A fault that came with no status, in words. */
    public Refusal explain(RepositoryName repository, RepositoryAccess access, String fault) {
        return new Refusal(
                502,
                "upstream_error",
                "The request to %s for %s failed: %s"
                        .formatted(
                                settings.url().authority(),
                                repository,
                                access.scrubber().scrub(fault)));
    }
}
