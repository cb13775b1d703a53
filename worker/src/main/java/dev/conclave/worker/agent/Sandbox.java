package dev.conclave.worker.agent;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * What the manager has given the worker.
 *
 * @param inherited the worker's variables without those that are only for it, the token among them
 */
public record Sandbox(Path sockets, String token, Path workspace, Path state, Map<String, String> inherited) {
    /** Before the name of an image's variable that is for the agent, and that the worker's own JVM must not see. */
    private static final String SET_ASIDE = "CONCLAVE_IMAGE_";

    public static Sandbox of(Map<String, String> environment) {
        var rest = new HashMap<>(environment);
        for (String name : environment.keySet()) {
            if (name.startsWith(SET_ASIDE)) {
                rest.put(name.substring(SET_ASIDE.length()), requireNonNull(rest.remove(name)));
            }
        }
        return new Sandbox(
                FileNames.of(take(rest, "CONCLAVE_SOCKETS")),
                take(rest, "CONCLAVE_SANDBOX_TOKEN"),
                FileNames.of(take(rest, "CONCLAVE_WORKSPACE")),
                FileNames.of(take(rest, "CONCLAVE_STATE")),
                rest);
    }

    /** The folder whose files become artifacts. */
    public Path out() {
        return state.resolve("out");
    }

    @Override
    public String toString() {
        return "Sandbox at " + workspace;
    }

    private static String take(Map<String, String> environment, String name) {
        String value = environment.remove(name);
        if (value == null || value.isEmpty()) {
            throw new IllegalArgumentException(name + " is not set. Only a sandbox manager starts a worker.");
        }
        return value;
    }
}
