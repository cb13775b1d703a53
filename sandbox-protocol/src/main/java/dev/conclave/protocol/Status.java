package dev.conclave.protocol;

import java.util.List;

/** The words for how a run or an agent stands, and for why an attempt is stopped. */
public final class Status {
    public static final String QUEUED = "queued";
    public static final String RUNNING = "running";
    public static final String PAUSED = "paused";
    public static final String SYNTHESIZING = "synthesizing";
    public static final String SUCCEEDED = "succeeded";
    public static final String FAILED = "failed";
    public static final String CANCELLED = "cancelled";
    public static final String REJECTED = "rejected";
    public static final List<String> OF_RUNS =
            List.of(QUEUED, RUNNING, PAUSED, SYNTHESIZING, SUCCEEDED, FAILED, CANCELLED, REJECTED);

    public static final List<String> OF_ENDED_RUNS = List.of(SUCCEEDED, FAILED, CANCELLED, REJECTED);

    public static final String SKIPPED = "skipped";
    public static final String STOPPED = "stopped";
    public static final String REVOKED = "revoked";
    public static final String BUDGET = "budget";

    public static final List<String> OF_ENDED_AGENTS = List.of(SUCCEEDED, FAILED, CANCELLED, SKIPPED);

    private Status() {}
}
