package dev.conclave.worker.agent;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.WorkerVariables;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * What the manager has given the worker.
 *
 * @param inherited the worker's variables without those that are only for it, the token among them
 */
public record WorkerEnvironment(Path sockets, String token, Path workspace, Path state, Map<String, String> inherited) {

    public static WorkerEnvironment of(Map<String, String> environment) {
        var rest = new HashMap<>(environment);
        for (String name : environment.keySet()) {
            if (name.startsWith(WorkerVariables.IMAGE_PREFIX)) {
                rest.put(name.substring(WorkerVariables.IMAGE_PREFIX.length()), requireNonNull(rest.remove(name)));
            }
        }
        return new WorkerEnvironment(
                FileNames.of(take(rest, WorkerVariables.SOCKETS)),
                take(rest, WorkerVariables.SANDBOX_TOKEN),
                FileNames.of(take(rest, WorkerVariables.WORKSPACE)),
                FileNames.of(take(rest, WorkerVariables.STATE)),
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
