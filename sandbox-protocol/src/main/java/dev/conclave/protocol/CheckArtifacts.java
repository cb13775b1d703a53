package dev.conclave.protocol;

/** The names of the artifacts in which a worker reports on tests. */
public final class CheckArtifacts {
    /** From the job that prepares a run: the tests that pass and fail on the untouched base. */
    public static final String BASE_TESTS = "base-tests.json";

    /** From a check: what it found in each run of the tests. */
    public static final String FINDINGS = "findings.json";

    private CheckArtifacts() {}
}
