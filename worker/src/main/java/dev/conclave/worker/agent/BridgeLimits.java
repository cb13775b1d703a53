package dev.conclave.worker.agent;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.json.JsonFields;

/**
 * What the bridge will take from one attempt.
 *
 * @param lineBytes {@code limits.output_line_bytes}
 * @param outputBytes {@code limits.output_bytes}
 * @param artifactBytes {@code limits.artifact_bytes}
 * @param textBytes the size of one text in a message or a verdict
 * @param messageBytes the size of all messages as they are sent
 */
public record BridgeLimits(
        int lineBytes,
        long outputBytes,
        long artifactBytes,
        int artifacts,
        int textBytes,
        long messages,
        long messageBytes) {

    static BridgeLimits of(JsonFields limits) {
        return new BridgeLimits(
                (int) whole(limits, "line_bytes"),
                whole(limits, "output_bytes"),
                whole(limits, "artifact_bytes"),
                (int) whole(limits, "artifacts"),
                (int) whole(limits, "text_bytes"),
                whole(limits, "messages"),
                whole(limits, "message_bytes"));
    }

    /** The outcome of an agent that printed more than it may. */
    public Outcome tooMuchOutput() {
        return Outcome.failed(
                FailureKind.BAD_OUTPUT,
                "The agent was stopped for printing more than limits.output_bytes allows: " + outputBytes
                        + " bytes, in at most " + messages + " messages. Write long output to $CONCLAVE_OUT.");
    }

    private static long whole(JsonFields limits, String name) {
        return requireNonNull(limits.number(name), name).longValue();
    }
}
