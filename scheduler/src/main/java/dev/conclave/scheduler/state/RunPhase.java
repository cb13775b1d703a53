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
    /** Agents have yet to end: the run's own, and those that synthesis has asked for up to that round. */
    record Working(int round) implements RunPhase {}

    /**
     * Synthesis has yet to answer this round.
     *
     * @param asked how often it has been asked to
     * @param deadline when it is asked again, or given up; null in a state that an earlier release stored
     * @param interim whether agents were still at work, so that it was only asked whether they are needed
     */
    record Synthesizing(int round, int asked, @Nullable Instant deadline, boolean interim) implements RunPhase {}

    /** No agent waits, and every live attempt has been told to stop. */
    record Cancelling() implements RunPhase {}

    /** The outcome is known. Model calls are still open, and are waited for until the deadline. */
    record Settling(String status, Instant deadline) implements RunPhase {}

    /** Nothing changes any more. */
    record Ended(String status, Instant at) implements RunPhase {}
}
