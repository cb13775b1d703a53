package dev.conclave.testing;

import org.junit.jupiter.api.Assumptions;

/** For the few tests that only root can run. Under another user they are skipped loudly, or fail in CI. */
public final class Privileges {
    private Privileges() {}

    public static void requireRoot(String to) {
        if (!System.getProperty("user.name").equals("root")) {
            String reason = "This test needs root, to " + to + ".";
            if ("true".equals(System.getenv("CI"))) {
                throw new AssertionError(reason);
            }
            System.err.println("SKIPPED: " + reason);
            Assumptions.abort(reason);
        }
    }
}
