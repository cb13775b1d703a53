package dev.conclave.protocol;

/** The variables with which a manager starts a worker. The agent gets none of them. */
public final class WorkerVariables {
    public static final String SOCKETS = "CONCLAVE_SOCKETS";
    public static final String SANDBOX_TOKEN = "CONCLAVE_SANDBOX_TOKEN";
    public static final String WORKSPACE = "CONCLAVE_WORKSPACE";
    public static final String STATE = "CONCLAVE_STATE";
    public static final String TLS_HOST = "CONCLAVE_TLS_HOST";
    public static final String TLS_ADDRESS = "CONCLAVE_TLS_ADDRESS";
    public static final String TLS_BRIDGE_PORT = "CONCLAVE_TLS_BRIDGE_PORT";
    public static final String TLS_GATEWAY_PORT = "CONCLAVE_TLS_GATEWAY_PORT";
    public static final String TLS_AUTHORITIES = "CONCLAVE_TLS_AUTHORITIES";

    /** Before the name of an image's variable that is for the agent, and that the worker's own JVM must not see. */
    public static final String IMAGE_PREFIX = "CONCLAVE_IMAGE_";

    private WorkerVariables() {}
}
