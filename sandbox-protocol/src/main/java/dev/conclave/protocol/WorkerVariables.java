package dev.conclave.protocol;

/** The variables with which a manager starts a worker. The agent gets none of the first group. */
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

    /** {@code ADDRESS:PORT} of a listener that is up, and that a sealed sandbox cannot reach. The worker tries it first. */
    public static final String CANARY = "CONCLAVE_CANARY";

    /** The folders, with colons between them, that are the sandbox's alone. What a setup leaves in them is packed. */
    public static final String PRIVATE_FOLDERS = "CONCLAVE_PRIVATE_FOLDERS";

    /** A hash that changes with the sandbox's programs, such as the id of its image. A setup is reused only on the same. */
    public static final String PROGRAMS_ID = "CONCLAVE_PROGRAMS_ID";

    /** The blobs of a snapshot, with spaces between them, that are in the sandbox from its start. */
    public static final String UNPACKED = "CONCLAVE_UNPACKED";

    /** Set where the worker's standard input is a pipe from the manager, and the worker is to end when that closes. */
    public static final String ENDS_WITH_INPUT = "CONCLAVE_ENDS_WITH_INPUT";

    /** Before the name of an image's variable that is for the agent, and that the worker's own JVM must not see. */
    public static final String IMAGE_PREFIX = "CONCLAVE_IMAGE_";

    private WorkerVariables() {}
}
