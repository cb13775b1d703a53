package dev.conclave.scheduler.state;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where an agent stands. Only a lost attempt leads back to {@link Waiting}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
    @JsonSubTypes.Type(value = AgentProgress.Waiting.class, name = "waiting"),
    @JsonSubTypes.Type(value = AgentProgress.Live.class, name = "live"),
    @JsonSubTypes.Type(value = AgentProgress.Done.class, name = "done")
})
public sealed interface AgentProgress {
    /** For its predecessors, for a slot, or for a pause or a freeze to be lifted. */
    record Waiting() implements AgentProgress {}

    /**
     * A manager has its task.
     *
     * @param tokens the hash of each token that the manager has reported; the last is that of the present sandbox
     * @param stop why it has been told to stop: cancelled, revoked or budget
     */
    record Live(
            String node,
            List<String> tokens,
            @Nullable Instant startedAt,
            @Nullable String stop) implements AgentProgress {}

    record Done(String status, @Nullable Long durationMs) implements AgentProgress {}
}
