package dev.conclave.runapi.agents;

import dev.conclave.kit.document.Value;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A way of running an agent, with the keys that have an effect on it. */
enum DriverKind {
    BUILTIN("builtin", "model system_prompt max_turns temperature max_tokens tools env working_directory sandbox"),
    LOCAL("builtin", "model system_prompt temperature max_tokens"),
    CLAUDE_CODE("claude-code", "model system_prompt max_turns max_tokens options env working_directory sandbox"),
    CODEX("codex", "model system_prompt max_turns options env working_directory sandbox"),
    COMMAND("command", "command output env working_directory sandbox"),
    SHELL("shell", "command model options env working_directory sandbox");

    static final List<String> NAMES =
            Stream.of(values()).map(DriverKind::key).distinct().toList();

    private final String key;
    private final String uses;

    DriverKind(String key, String uses) {
        this.key = key;
        this.uses = uses;
    }

    static DriverKind of(String key, boolean local) {
        DriverKind driver = Stream.of(values())
                .filter(candidate -> candidate.key.equals(key))
                .findFirst()
                .orElseThrow();
        return local && driver == BUILTIN ? LOCAL : driver;
    }

    /** Its name in a run file. */
    String key() {
        return key;
    }

    /** A shell may be given a model, for the agent CLIs in it, but needs none. */
    boolean needsModel() {
        return this != SHELL && uses("model");
    }

    boolean uses(String agentKey) {
        return keys().anyMatch(agentKey::equals);
    }

    /** Reports each key of the agent that another driver would use, but this one would not. */
    void refuseIgnoredKeys(Value agent) {
        String subject = this == LOCAL ? "environment: local, which is one model call" : "the " + key + " driver";
        Stream.of(values())
                .flatMap(DriverKind::keys)
                .distinct()
                .filter(other -> !uses(other) && agent.get(other).isPresent())
                .forEach(other -> agent.get(other)
                        .problem("has no effect with " + subject + "; remove it, or use driver: " + usersOf(other)
                                + (this == LOCAL ? " in a sandbox" : "")));
    }

    private Stream<String> keys() {
        return Pattern.compile(" ").splitAsStream(uses);
    }

    private static String usersOf(String agentKey) {
        return Stream.of(values())
                .filter(driver -> driver != SHELL && driver.uses(agentKey))
                .map(DriverKind::key)
                .distinct()
                .collect(Collectors.joining(" or "));
    }
}
