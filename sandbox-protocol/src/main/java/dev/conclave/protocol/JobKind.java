package dev.conclave.protocol;

/** The attempts that work on a run's workspace and are no agent of the user's. */
public final class JobKind {
    public static final String PREPARE = "prepare";
    public static final String CHECK = "check";
    public static final String PULL_REQUEST = "pull_request";

    private JobKind() {}
}
