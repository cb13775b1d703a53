package dev.conclave.runapi.agents;

import dev.conclave.kit.document.Value;
import dev.conclave.protocol.drivers.DriverCatalog;
import dev.conclave.protocol.drivers.DriverDescriptor;
import dev.conclave.protocol.drivers.DriverDescriptor.Trait;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A driver in the place where it runs, which together decide the keys that have an effect on an agent.
 *
 * @param local whether it is one model call with no sandbox
 */
record DriverKind(DriverDescriptor descriptor, boolean local) {
    static final String DEFAULT = DriverCatalog.ALL.getFirst().name();
    static final DriverKind LOCAL = of(DEFAULT, true);

    /** Every driver takes these in a sandbox. */
    private static final List<String> SANDBOX_KEYS = List.of("env", "working_directory", "sandbox");

    private static final List<String> LOOP_KEYS = List.of("max_turns", "tools");

    static DriverKind of(String name, boolean local) {
        DriverDescriptor descriptor = DriverCatalog.find(name).orElseThrow();
        return new DriverKind(descriptor, local && descriptor.has(Trait.RUNS_LOCALLY));
    }

    /** Its name in a run file. */
    String key() {
        return descriptor.name();
    }

    /** A shell may be given a model, for the agent CLIs in it, but needs none. */
    boolean needsModel() {
        return !descriptor.models().isEmpty();
    }

    boolean uses(String agentKey) {
        return local
                ? descriptor.keys().contains(agentKey) && !LOOP_KEYS.contains(agentKey)
                : descriptor.keys().contains(agentKey) || SANDBOX_KEYS.contains(agentKey);
    }

    /** Reports each key and option of the agent that another driver would use, but this one would not. */
    void refuseIgnoredKeys(Value agent) {
        String subject = local ? "environment: local, which is one model call" : "the " + key() + " driver";
        Stream.concat(DriverCatalog.ALL.stream().flatMap(other -> other.keys().stream()), SANDBOX_KEYS.stream())
                .distinct()
                .filter(other -> !uses(other) && agent.get(other).isPresent())
                .forEach(other -> agent.get(other)
                        .problem("has no effect with " + subject + "; remove it, or use driver: " + usersOf(other)
                                + (local ? " in a sandbox" : "")));
        DriverCatalog.ALL.stream()
                .flatMap(other -> other.options().stream())
                .distinct()
                .filter(option -> uses("options") && !descriptor.options().contains(option))
                .map(option -> agent.get("options").get(option))
                .filter(Value::isPresent)
                .forEach(option -> option.problem("is not an option of the " + key() + " driver; remove it"));
    }

    private static String usersOf(String agentKey) {
        return DriverCatalog.ALL.stream()
                .filter(driver -> !driver.has(Trait.SERVES_PERSON) && new DriverKind(driver, false).uses(agentKey))
                .map(DriverDescriptor::name)
                .collect(Collectors.joining(" or "));
    }
}
