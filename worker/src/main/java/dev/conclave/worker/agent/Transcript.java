package dev.conclave.worker.agent;

/** Where an agent's messages go, in order. Any thread may add to it. */
public interface Transcript {
    /** May wait for the bridge to catch up. Does nothing once the transcript is full. */
    void add(AgentMessage message);

    /** Whether it takes no more, in which case the driver must stop the agent. The worker then names the cause. */
    boolean isFull();
}
