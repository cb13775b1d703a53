package dev.conclave.gateway.models;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.trail.RequestRecord;
import dev.conclave.protocol.Denial;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.ModelCall;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The two events of a model call. */
final class ModelCallRecord extends RequestRecord {
    private final ModelCall.Builder facts;
    private final StringJoiner changes = new StringJoiner("; ");
    private @Nullable Event unpublished;

    ModelCallRecord(AuditTrail trail, Grant grant, String route) {
        super(trail, grant);
        facts = ModelCall.newBuilder().setRequestId(requestId).setName("").setRoute(route);
    }

    ModelCall.Builder facts() {
        return facts;
    }

    /** Notes what the gateway has changed in the request, if anything. */
    void note(String change) {
        if (!change.isEmpty()) {
            changes.add(change);
        }
    }

    void allow() throws Refusal {
        enforce(new PolicyDecision.Allowed(changes.toString()));
    }

    /** The outcome, if Kafka did not take it. */
    @Nullable
    Event unpublished() {
        return unpublished;
    }

    @Override
    protected Event decision(PolicyDecision verdict) {
        facts.setDecision(verdict.decision())
                .setDenial(verdict instanceof PolicyDecision.Denied denied ? kindOf(denied.kind()) : null)
                .setReason(verdict.reason().isEmpty() ? null : verdict.reason());
        return trail.event(attempt, EventTypes.MODEL_REQUESTED, facts.build());
    }

    @Override
    protected void conclude(String ending, long durationMs) {
        facts.setReason(ending.isEmpty() ? null : ending).setDurationMs(durationMs);
        Event outcome = trail.event(attempt, EventTypes.MODEL_COMPLETED, facts.build());
        unpublished = trail.tryToConclude(outcome) ? null : outcome;
    }

    /** A refusal's code is the one that the API's clients know, which is not always a kind of denial. */
    private static String kindOf(String code) {
        return switch (code) {
            case "billing_error", "insufficient_quota" -> Denial.BUDGET;
            case "unrecorded" -> Denial.UNAVAILABLE;
            case Denial.NO_PRICE, Denial.NO_PROVIDER, Denial.RATE_LIMIT, Denial.UNAVAILABLE, Denial.FROZEN -> code;
            default -> Denial.POLICY;
        };
    }
}
