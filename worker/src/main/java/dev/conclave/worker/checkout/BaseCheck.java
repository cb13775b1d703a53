package dev.conclave.worker.checkout;

import dev.conclave.protocol.CheckArtifacts;
import dev.conclave.worker.evidence.TestResults;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The check on the untouched base, and the results of its tests, against which each patch is measured. */
final class BaseCheck {
    private BaseCheck() {}

    /** With a report, it leaves the results as an artifact. Only then does a retry tell anything. */
    static UserCommand.Ending run(JobContext context) throws IOException, InterruptedException {
        CheckoutSpec checkout = context.checkout();
        boolean reports = CheckRun.expectsReport(checkout);
        CheckRun run = CheckRun.of(context, "The check", reports ? CheckRun.retriesIn(checkout) : 0, context::session);
        if (reports) {
            if (run.tests().isEmpty()) {
                context.say("Warning: on the base, the check left no JUnit report with a test at "
                        + checkout.fields().text("report") + ". Unless the base does not compile, check --report"
                        + " (synthesis.report), which is relative to the folder in which the check runs.");
            }
            Path file = Files.createDirectories(context.sandbox().out()).resolve(CheckArtifacts.BASE_TESTS);
            Files.writeString(file, WorkerJson.write(run.tests().toJson()));
        }
        return run.ending();
    }

    /** What {@link #run} left, in the sandbox of a later check. */
    static TestResults results(JobContext context) throws IOException, InterruptedException {
        String blob = context.checkout().fields().text("base_tests");
        return blob == null
                ? TestResults.NONE
                : TestResults.fromJson(JsonFields.of(
                        WorkerJson.parse(Files.readString(context.fetch(blob))).orElse(null)));
    }
}
