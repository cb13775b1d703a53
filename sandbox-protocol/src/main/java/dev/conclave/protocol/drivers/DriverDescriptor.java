package dev.conclave.protocol.drivers;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that the rest of Conclave knows of a driver.
 *
 * @param name its name in a run file
 * @param title its name in a sentence or a menu
 * @param workerClass its implementation, within {@code dev.conclave.worker}. The worker loads only the one that it runs
 * @param keys the keys of an agent that have an effect on it, beside those that every agent takes
 * @param options the members that its {@code options} may have
 * @param efforts the values that its {@code reasoning_effort} may have
 * @param models an agent that names none gets the first of these whose provider has a key. Empty if it needs no model
 * @param program the agent's own program, if the driver runs one
 */
public record DriverDescriptor(
        String name,
        String title,
        String workerClass,
        List<String> keys,
        List<String> options,
        List<String> efforts,
        List<UsualModel> models,
        Set<Trait> traits,
        @Nullable AgentProgram program) {

    public enum Trait {
        /** It also runs with {@code environment: local}. */
        RUNS_LOCALLY,
        /** It cannot start without {@code command}. */
        NEEDS_COMMAND,
        /** The {@code output} of a command may name it, to be read as its program would be. */
        LENDS_DIALECT,
        /** A person works in its sandbox, in place of an agent. */
        SERVES_PERSON
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }
}
