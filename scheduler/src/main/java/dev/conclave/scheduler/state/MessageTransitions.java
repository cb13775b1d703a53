package dev.conclave.scheduler.state;

import dev.conclave.protocol.Status;
import java.util.LinkedHashMap;

/** Messages from a run's owner to its agents. */
public final class MessageTransitions {
    public static final int MAX_MESSAGES = 100;

    private MessageTransitions() {}

    /** Whether the agent has a step left at which it could take one. Judges, jobs and shells take none. */
    public static boolean listens(AgentState agent) {
        return agent.origin() == null
                && !agent.outline().shell()
                && (agent.waits() || (agent.progress() instanceof AgentProgress.Live live && live.stop() == null));
    }

    static void tell(RunDraft draft, Input.Tell tell) {
        var recipients = new LinkedHashMap<String, Integer>();
        for (AgentState agent : draft.agents()) {
            if (listens(agent) && (tell.agent() == null || agent.name().equals(tell.agent()))) {
                recipients.put(agent.name(), agent.status().equals(Status.RUNNING) ? agent.attempt() : 0);
            }
        }
        if (!recipients.isEmpty() && draft.messages.size() < MAX_MESSAGES) {
            draft.messages.add(new SentMessage(tell.id(), recipients));
            draft.commands.add(new Command.KeepMessage(tell));
        }
    }
}
