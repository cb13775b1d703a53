package dev.conclave.worker.agent;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * A prepared workspace, with all that a driver needs to run an agent in it.
 *
 * @param directory where the agent starts
 * @param scratch a folder outside the workspace for the driver's own files
 * @param environment every variable of the agent's processes
 * @param gateway the base URL of the gateway, on loopback
 */
public record Session(
        WorkerAssignment assignment,
        Path workspace,
        Path directory,
        Path scratch,
        Map<String, String> environment,
        String gateway,
        Transcript transcript,
        Timing timing) {

    public Session with(Map<String, String> variables) {
        var all = new HashMap<>(environment);
        all.putAll(variables);
        return new Session(assignment, workspace, directory, scratch, all, gateway, transcript, timing);
    }

    public Session with(WorkerAssignment other) {
        return new Session(other, workspace, directory, scratch, environment, gateway, transcript, timing);
    }

    /** Tells the user something in Conclave's own name, among the agent's messages. */
    public void note(String sentence) {
        transcript.add(AgentMessage.of(AgentMessage.Kind.STDERR, "conclave: " + sentence));
    }
}
