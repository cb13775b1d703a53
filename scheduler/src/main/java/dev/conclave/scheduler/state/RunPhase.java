package dev.conclave.scheduler.state;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a run stands. It alternates between {@link Working} and {@link Synthesizing} until it has a result or is
 * cancelled, and from there only moves forward.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
    @JsonSubTypes.Type(value = RunPhase.Working.class, name = "working"),
    @JsonSubTypes.Type(value = RunPhase.Synthesizing.class, name = "synthesizing"),
    @JsonSubTypes.Type(value = RunPhase.Cancelling.class, name = "cancelling"),
    @JsonSubTypes.Type(value = RunPhase.Settling.class, name = "settling"),
    @JsonSubTypes.Type(value = RunPhase.Ended.class, name = "ended")
})
public sealed interface RunPhase {
    /** Agents have yet to end: the run's own in round 0, and later those that the round of synthesis asked for. */
    record Working(int round) implements RunPhase {}

    /**
     * Every agent has ended, and synthesis has yet to answer this round.
     *
     * @param asked how often it has been asked to
     * @param deadline when it is asked again, or given up; null in a state that an earlier release stored
     */
    record Synthesizing(int round, int asked, @Nullable Instant deadline) implements RunPhase {}

    /** No agent waits, and every live attempt has been told to stop. */
    record Cancelling() implements RunPhase {}

    /** The outcome is known. Model calls are still open, and are waited for until the deadline. */
    record Settling(String status, Instant deadline) implements RunPhase {}

    /** Nothing changes any more. */
    record Ended(String status, Instant at) implements RunPhase {}
}
