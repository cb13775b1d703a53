package dev.conclave.schemas;

/** The values of {@link Event#getType()}. Later releases add more. */
public final class EventTypes {
    public static final String RUN_ACCEPTED = "run.accepted";
    public static final String RUN_REJECTED = "run.rejected";
    public static final String RUN_FINISHED = "run.finished";
    public static final String RUN_DELETED = "run.deleted";
    public static final String WORKSPACE_EXPIRED = "workspace.expired";
    public static final String AGENT_STARTED = "agent.started";
    public static final String AGENT_SALVAGED = "agent.salvaged";
    public static final String AGENT_FINISHED = "agent.finished";
    public static final String SYNTHESIS_REQUESTED = "synthesis.requested";
    public static final String SYNTHESIS_COMPLETED = "synthesis.completed";
    public static final String MESSAGE = "message";
    public static final String EGRESS = "egress";
    public static final String EGRESS_CLOSED = "egress.closed";
    public static final String EGRESS_HELD = "egress.held";
    public static final String APPROVAL_REQUESTED = "approval.requested";
    public static final String MODEL_REQUESTED = "model.requested";
    public static final String MODEL_COMPLETED = "model.completed";
    public static final String SANDBOX_CHARGED = "sandbox.charged";
    public static final String GIT = "git";
    public static final String GITHUB = "github";
    public static final String TOOL = "tool";
    public static final String CONTROL = "control";
    public static final String NOTICE = "notice";

    private EventTypes() {}
}
