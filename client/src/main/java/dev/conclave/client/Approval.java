package dev.conclave.client;

import java.time.Instant;

/**
 * A host that an agent waits for. {@link SteeringClient#allow} and {@link SteeringClient#deny} decide it.
 *
 * @param agent the first that asked
 * @param expiresAt when it counts as denied
 * @param json as the server sent it
 */
public record Approval(String runId, String agent, String host, int port, Instant expiresAt, JsonObject json) {

    /** The question that an event of the type {@code approval.requested} asks. */
    public static Approval of(Event event) {
        return from(event.detail().with("run_id", event.runId()).with("agent", event.agent()));
    }

    static Approval from(JsonObject json) {
        return new Approval(
                json.text("run_id").orElse(""),
                json.text("agent").orElse(""),
                json.text("host").orElse(""),
                json.integer("port").orElse(443),
                json.time("expires_at").orElse(Instant.EPOCH),
                json);
    }

    /** What to allow or deny for just this host. */
    public String entry() {
        return (host.contains(":") ? "[" + host + "]" : host) + (port == 80 || port == 443 ? "" : ":" + port);
    }
}
