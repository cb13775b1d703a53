package dev.conclave.client;

import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks a server's audit trail for sums, exports and evidence. {@link ConclaveClient#auditEvents} reads its rows. */
public final class AuditClient {
    /** A verification says nothing until it has read every row. */
    private static final Duration PATIENCE = Duration.ofHours(1);

    private final Http http;

    /** The arguments are those of {@link ConclaveClient#ConclaveClient(URI, String)}. */
    public AuditClient(URI server, @Nullable String token) {
        this.http = new Http(server, token);
    }

    /** The reply of {@code GET /audit/domains} to those parameters. */
    public JsonObject domains(Map<String, String> parameters) {
        return get("domains", parameters);
    }

    /** The reply of {@code GET /audit/costs} to those parameters. */
    public JsonObject costs(Map<String, String> parameters) {
        return get("costs", parameters);
    }

    /** The verdict on one run, or with null on the whole trail. */
    public JsonObject verify(@Nullable String runId) {
        return get("verify", runId == null ? Map.of() : Map.of("run_id", runId));
    }

    /** The public key that verifies bundles, and those that were {@code retired}. */
    public JsonObject key() {
        return get("key", Map.of());
    }

    /** Starts a new signing key, and gives what {@link #key} now gives. */
    public JsonObject rotateKey() {
        return http.ask("POST", "/audit/rotate-key", PATIENCE);
    }

    /** The body of {@code GET /audit/export}. Reading it fails if it is cut short. The caller closes it. */
    public InputStream export(Map<String, String> parameters) {
        return http.open("/audit/export" + Http.query(parameters), Map.of("Accept", "*/*"), PATIENCE);
    }

    private JsonObject get(String route, Map<String, String> parameters) {
        return http.get("/audit/" + route + Http.query(parameters), PATIENCE);
    }
}
