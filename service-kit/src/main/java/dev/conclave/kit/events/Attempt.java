package dev.conclave.kit.events;

import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.Grant;

/** One try of one agent of one run, numbered from 1. */
public record Attempt(String runId, String agent, int number) {
    public static Attempt of(Grant grant) {
        return new Attempt(grant.getRunId(), grant.getAgent(), grant.getAttempt());
    }

    public static Attempt of(AgentTask task) {
        return new Attempt(task.getRunId(), task.getAgent(), task.getAttempt());
    }

    /** Its key on the agent-tasks topic. */
    public String key() {
        return runId + "/" + agent + "/" + number;
    }
}
