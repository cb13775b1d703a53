package dev.conclave.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes, lists and revokes a server's tokens. {@link ConclaveClient#tokens} gives one. */
public final class TokenClient {
    private final Http http;

    TokenClient(Http http) {
        this.http = http;
    }

    /** The {@code id}, {@code role} and {@code profiles} of this client's own token. */
    public JsonObject whoami() {
        return http.get("/whoami", Http.PATIENCE);
    }

    /**
     * Makes a token. Its secret is the field {@code token} of the reply, and is never shown again.
     *
     * @param role admin, runner or auditor
     * @param profiles a runner's; none gives it the profile named default
     * @param lifetime null for a token that works until it is revoked
     */
    public JsonObject create(String name, String role, List<String> profiles, @Nullable Duration lifetime) {
        return post(
                "/tokens",
                JsonObject.empty()
                        .with("name", name)
                        .with("role", role)
                        .withOptional("profiles", profiles.isEmpty() ? null : profiles)
                        .withOptional("expires_in_seconds", lifetime == null ? null : lifetime.toSeconds()));
    }

    /** Oldest first, with those that are revoked or expired. */
    public List<JsonObject> list() {
        return http.get("/tokens", Http.PATIENCE).objects("tokens");
    }

    /** Revokes the newest token of that name. Its runs go on. */
    public JsonObject revoke(String name) {
        return post("/tokens/" + Http.encode(name) + "/revoke", JsonObject.empty());
    }

    private JsonObject post(String path, JsonObject body) {
        return http.post(path, "application/json", body.toString().getBytes(UTF_8));
    }
}
