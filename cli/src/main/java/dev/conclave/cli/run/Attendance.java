package dev.conclave.cli.run;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.RunReport;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.Interruption;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.Run;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The options and the last steps of every command that starts a run: to stay with it, or to leave it running. */
final class Attendance {
    @Option(names = "--json", order = 1, description = "Print only the run object, with no progress.")
    boolean json;

    @Option(names = "--detach", order = 2, description = "Print the run's id, and leave it running.")
    boolean detach;

    /** Gives the exit status. Ctrl-C cancels the run. */
    int start(Supplier<Run> request, ServerConnection connection, ProcessEnvironment process) {
        if (detach) {
            printDetached(request.get(), process);
            return 0;
        }
        // While a server starts there is no run to cancel, so Ctrl-C need not be held up yet.
        connection.client();
        return Interruption.guard(process, interrupted -> {
            try {
                Run accepted = request.get();
                var watch = new RunWatcher(connection.client(), accepted, process);
                return report(json ? watch.quietly(interrupted) : watch.live(interrupted, "cancels"), json, process);
            } catch (RuntimeException e) {
                return new FailureHandler(process).report(e);
            }
        });
    }

    /** Prints the result, and gives the exit status. */
    static int report(Run ended, boolean asJson, ProcessEnvironment process) {
        if (asJson) {
            process.printJson(ended.json());
        } else {
            process.print(RunReport.result(ended, process.outStyle()));
        }
        return ended.succeeded() ? 0 : CommandFailure.FAILED;
    }

    private void printDetached(Run run, ProcessEnvironment process) {
        if (json) {
            process.printJson(run.json());
        } else {
            process.print(List.of(SafeText.line(run.id())));
            run.json()
                    .object("lineage")
                    .flatMap(lineage -> lineage.text("note"))
                    .ifPresent(process::warn);
            process.note("Follow it with: conclave logs " + run.id() + " --follow");
        }
    }
}
