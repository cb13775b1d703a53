package dev.conclave.client;

import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Deletes a server's runs, applies its retention, and asks what takes its disk. */
public final class HousekeepingClient {
    /** A first pruning may have a year of runs before it. */
    private static final Duration PATIENCE = Duration.ofHours(1);

    private final Http http;

    /** The arguments are those of {@link ConclaveClient#ConclaveClient(URI, String)}. */
    public HousekeepingClient(URI server, @Nullable String token) {
        this.http = new Http(server, token);
    }

    /** Erases a run that has ended, for good. The reply is that of {@code DELETE /runs/{id}}. */
    public JsonObject delete(String runId) {
        if (runId.replace(".", "").isBlank()) {
            throw new IllegalArgumentException("'" + runId + "' is not the id of a run");
        }
        return http.ask("DELETE", "/runs/" + Http.encode(runId), PATIENCE);
    }

    /** The reply of {@code POST /admin/prune}. */
    public JsonObject prune(boolean dryRun) {
        return http.ask("POST", "/admin/prune?dry_run=" + dryRun, PATIENCE);
    }

    /** The reply of {@code GET /admin/disk}. */
    public JsonObject diskUsage() {
        return http.get("/admin/disk", PATIENCE);
    }
}
