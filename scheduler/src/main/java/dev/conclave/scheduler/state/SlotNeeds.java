package dev.conclave.scheduler.state;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run holds and wants of the things that runs share.
 *
 * @param ready the agents that lack only a slot, in order
 * @param room how many more attempts its {@code max_concurrent} admits
 * @param nodes the node of each live attempt
 * @param backends the backend of each live attempt that has a sandbox
 * @param deadline when it wants a {@link Input.Tick}
 */
public record SlotNeeds(
        List<Ready> ready,
        int room,
        List<String> nodes,
        List<String> backends,
        @Nullable Instant deadline) {

    /** An agent and its backend, which is null where it needs no sandbox. */
    public record Ready(String agent, @Nullable String backend) {}

    /** The same for a run that may start nothing. */
    public SlotNeeds frozen() {
        return new SlotNeeds(List.of(), room, nodes, backends, deadline);
    }
}
