package dev.conclave.worker.agent;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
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
        Inbox inbox,
        Timing timing) {

    public Session with(Map<String, String> variables) {
        var all = new HashMap<>(environment);
        all.putAll(variables);
        return new Session(assignment, workspace, directory, scratch, all, gateway, transcript, inbox, timing);
    }

    public Session with(WorkerAssignment other) {
        return new Session(other, workspace, directory, scratch, environment, gateway, transcript, inbox, timing);
    }

    public Session with(Transcript other) {
        return new Session(assignment, workspace, directory, scratch, environment, gateway, other, inbox, timing);
    }

    /** Takes the messages that wait, for a driver that hands them to its agent now. */
    public List<String> deliverMessages() {
        List<String> messages = inbox.take();
        messages.forEach(this::delivered);
        return messages;
    }

    /** Records that a message has reached the agent. */
    public void delivered(String message) {
        transcript.add(AgentMessage.of(AgentMessage.Kind.USER, message));
    }

    /** Records that a message will never reach it. */
    public void missed(String message) {
        note("This message came after the agent's last step. Send it with 'conclave run --from " + assignment.run()
                + ":" + assignment.agent() + "': " + message);
    }

    /** Tells the user something in Conclave's own name, among the agent's messages. */
    public void note(String sentence) {
        transcript.add(AgentMessage.of(AgentMessage.Kind.STDERR, "conclave: " + sentence));
    }
}
