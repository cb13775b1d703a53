package dev.conclave.kit.events;

import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.Grant;
import org.slf4j.MDC;

/** One try of one agent of one run, numbered from 1. */
public record Attempt(String runId, String agent, int number) {
    /** The name under which a log line or a thread has an attempt's {@link #key}. */
    public static final String LOG_KEY = "attempt";

    public static Attempt of(Grant grant) {
        return new Attempt(grant.getRunId(), grant.getAgent(), grant.getAttempt());
    }

    public static Attempt of(AgentTask task) {
        return new Attempt(task.getRunId(), task.getAgent(), task.getAttempt());
    }

    /** Names this attempt in all that the thread logs from now on. For a thread that ends with its connection. */
    public void markThread() {
        MDC.put(LOG_KEY, key());
    }

    /** Its key on the agent-tasks topic. */
    public String key() {
        return runId + "/" + agent + "/" + number;
    }
}
