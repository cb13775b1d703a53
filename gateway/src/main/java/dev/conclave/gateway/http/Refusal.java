package dev.conclave.gateway.http;

import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.protocol.Denial;
import java.time.Duration;
import java.util.Map;

/** An answer of the gateway's own, in place of what was asked for. Its message is for the agent. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String code;
    private final Duration retryAfter;

    /**
     * Makes one.
     *
     * @param code names its kind for a program
     */
    public Refusal(int status, String code, String message) {
        this(status, code, message, Duration.ofSeconds(status == 503 ? 5 : 1));
    }

    /** Makes one that says how long a rate limit or an outage will last. */
    public Refusal(int status, String code, String message, Duration retryAfter) {
        super(message, null, false, false);
        this.retryAfter = retryAfter;
        this.status = status;
        this.code = code;
    }

    public static Refusal badRequest(String message) {
        return new Refusal(400, "invalid_request_error", message);
    }

    public static Refusal of(PolicyDecision.Denied denied) {
        return new Refusal(403, denied.kind(), denied.reason());
    }

    public int status() {
        return status;
    }

    public String code() {
        return code;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }

    public PolicyDecision.Denied asDenial() {
        return new PolicyDecision.Denied(code, reason());
    }

    /** What tells a client whether and when to try again. */
    Map<String, String> retryHeaders() {
        if (code.equals(Denial.RATE_LIMIT) || status == 503) {
            return Map.of("Retry-After", Long.toString(retryAfter.toSeconds()));
        }
        return status < 500 ? Map.of("x-should-retry", "false") : Map.of();
    }
}
