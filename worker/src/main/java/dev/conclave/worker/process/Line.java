package dev.conclave.worker.process;

import dev.conclave.worker.agent.AgentMessage;

/**
 * One line of a program's output, without its ending.
 *
 * @param truncated whether it was longer than the limit, in which case the text ends with a mark
 */
public record Line(String text, boolean truncated) {
    public AgentMessage as(AgentMessage.Kind kind) {
        return new AgentMessage(kind, text, truncated, null, null);
    }
}
