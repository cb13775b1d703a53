package dev.conclave.kit.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Failure;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.UUID;

/**
 * Starts the events of one service; the caller sets the detail. An event's id comes from its run, attempt, type and a
 * name that tells it from others of that type, so the same fact always has the same id.
 */
public final class EventFactory {
    private final String source;
    private final Clock clock;

    public EventFactory(String source, Clock clock) {
        this.source = source;
        this.clock = clock;
    }

    /**
     * An event about a whole run.
     *
     * @param name a round or a request id, say; empty for a type that a run has once
     */
    public Event ofRun(String runId, String type, String name) {
        return event(runId, runId, type, name);
    }

    /**
     * An event about one attempt.
     *
     * @param name a message number or a request id, say; empty for a type that an attempt has once
     */
    public Event ofAttempt(Attempt attempt, String type, String name) {
        Event event = event(attempt.runId(), attempt.key(), type, name);
        event.setAgent(attempt.agent());
        event.setAttempt(attempt.number());
        return event;
    }

    /** The end of an attempt. It has one id whichever service reports it, so the first report is the one that counts. */
    public Event finished(Attempt attempt, AgentFinished outcome) {
        Event event = ofAttempt(attempt, EventTypes.AGENT_FINISHED, "");
        event.setAgentFinished(outcome);
        return event;
    }

    /** The end of an attempt that failed with nothing to show. */
    public Event failed(Attempt attempt, FailureKind kind, String message) {
        return finished(
                attempt,
                AgentFinished.newBuilder()
                        .setStatus(Status.FAILED)
                        .setFailure(new Failure(kind.word(), message))
                        .build());
    }

    private Event event(String runId, String subject, String type, String name) {
        // Not the name-based UUID of the standard library: that is MD5, and agents choose part of what is hashed.
        ByteBuffer hash = ByteBuffer.wrap(
                Tokens.newDigest().digest(String.join("\n", subject, type, name).getBytes(UTF_8)));
        long high = (hash.getLong() & ~0xF000L) | 0x8000L;
        long low = (hash.getLong() >>> 2) | Long.MIN_VALUE;
        var event = new Event();
        event.setId(new UUID(high, low).toString());
        event.setRunId(runId);
        event.setTime(clock.instant());
        event.setSource(source);
        event.setType(type);
        return event;
    }
}
