package dev.conclave.worker.checkout;

import dev.conclave.worker.agent.Session;
import dev.conclave.worker.evidence.ReportFiles;
import dev.conclave.worker.evidence.TestResults;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * The check on one state of the workspace, with its retries.
 *
 * @param ending that of the last try
 * @param tests over all tries; empty with no report
 * @param longest the time of its slowest try
 */
record CheckRun(UserCommand.Ending ending, int tries, TestResults tests, Duration longest) {
    /**
     * Runs the check, and again after each failure while retries are left. One that had to be stopped is not tried again.
     *
     * @param title starts a sentence, as in "The check"
     * @param sessions gives the session for each try
     */
    static CheckRun of(JobContext context, String title, int retries, Supplier<Session> sessions)
            throws IOException, InterruptedException {
        String pattern = context.checkout().fields().text("report");
        TestResults tests = TestResults.NONE;
        Duration longest = Duration.ZERO;
        for (int tries = 1; ; tries++) {
            Session session = sessions.get();
            ReportFiles report = pattern == null ? null : new ReportFiles(session.directory(), pattern);
            long start = System.nanoTime();
            UserCommand.Ending ending =
                    UserCommand.run(session, title, context.checkout().check());
            Duration took = Duration.ofNanos(System.nanoTime() - start);
            longest = took.compareTo(longest) > 0 ? took : longest;
            if (report != null) {
                tests = tests.and(report.read(context::say));
            }
            if (ending.passed() || ending.code() == null || ending.lacksProgram() || tries > retries) {
                return new CheckRun(ending, tries, tests, longest);
            }
            context.say("Trying again: retry " + tries + " of " + retries + ".");
        }
    }

    static int retriesIn(CheckoutSpec checkout) {
        return Objects.requireNonNullElse(checkout.fields().integer("retries"), 0);
    }

    static boolean expectsReport(CheckoutSpec checkout) {
        return checkout.fields().text("report") != null;
    }

    /** Whether it passed, or failed only in tests that fail in {@code earlier} too. */
    boolean holdsUpAgainst(TestResults earlier) {
        return ending.passed() || (ending.code() != null && !tests.failed().isEmpty() && tests.isNoWorseThan(earlier));
    }
}
