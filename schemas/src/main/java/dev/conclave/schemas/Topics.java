package dev.conclave.schemas;

import java.util.List;

/** Every topic. The first three and the dead letters are public; only Conclave's services use the others. */
public final class Topics {
    public static final Topic<RunRequest> RUN_REQUESTS = new Topic<>("run-requests", RunRequest.class, false);
    public static final Topic<Event> EVENTS = new Topic<>("events", Event.class, false);
    public static final Topic<RunResult> RESULTS = new Topic<>("results", RunResult.class, false);

    /** Keyed by {@code RUN/AGENT/ATTEMPT}. */
    public static final Topic<AgentTask> AGENT_TASKS = new Topic<>("agent-tasks", AgentTask.class, true);

    /** Keyed by the SHA-256 of the token. */
    public static final Topic<Grant> GRANTS = new Topic<>("grants", Grant.class, true);

    public static final Topic<ControlState> CONTROL = new Topic<>("control", ControlState.class, true);

    /** Keyed by {@code SERVICE/NODE}. */
    public static final Topic<Heartbeat> HEARTBEATS = new Topic<>("heartbeats", Heartbeat.class, true);

    /** The suffix of the topic whose values are the original bytes of records that could not be used. */
    public static final String DEAD_LETTERS = "dead-letters";

    /** The topics that carry Avro. */
    public static final List<Topic<?>> ALL =
            List.of(RUN_REQUESTS, EVENTS, RESULTS, AGENT_TASKS, GRANTS, CONTROL, HEARTBEATS);

    /** Those of them that other systems may use. */
    public static final List<Topic<?>> PUBLIC = List.of(RUN_REQUESTS, EVENTS, RESULTS);

    /** The key, and the run id, of what belongs to no run. */
    public static final String SYSTEM_KEY = "_system";

    /** The header that repeats the type of an event. */
    public static final String TYPE_HEADER = "type";

    /** The header with the writer's {@link SchemaVersion#fingerprint()}. */
    public static final String FINGERPRINT_HEADER = "schema-fingerprint";

    private Topics() {}
}
