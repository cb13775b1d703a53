package dev.conclave.gateway.policy;

import dev.conclave.protocol.Decision;
import org.jspecify.annotations.Nullable;

/** A decision, with its reason in words for the agent and the audit trail. */
public sealed interface PolicyDecision {
    String reason();

    /** The word for it in an event. */
    default String decision() {
        return this instanceof Allowed ? Decision.ALLOWED : Decision.DENIED;
    }

    /** The kind of denial, or null if it is none. */
    default @Nullable String denial() {
        return this instanceof Denied denied ? denied.kind() : null;
    }

    record Allowed(String reason) implements PolicyDecision {}

    record Denied(String kind, String reason) implements PolicyDecision {}
}
