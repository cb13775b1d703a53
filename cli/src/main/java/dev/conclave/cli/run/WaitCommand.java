package dev.conclave.cli.run;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.Run;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "wait",
        description = {
            "Wait for a run to end, and print its result.",
            "Progress goes to standard error. Ctrl-C leaves the run going."
        },
        footerHeading = "%nExample:%n",
        footer = "  conclave wait nightly-42")
public final class WaitCommand implements Callable<Integer> {
    @Mixin
    final Locations locations = new Locations();

    @Parameters(paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
    String id = "";

    @Option(names = "--json", description = "Print only the run object, with no progress.")
    boolean json;

    @Override
    public Integer call() {
        ProcessEnvironment process = locations.process();
        var connection = new ServerConnection(locations);
        Run run = connection.first(client -> client.run(id));
        if (!run.hasEnded()) {
            var watch = new RunWatcher(connection.client(), run, process);
            var never = new CompletableFuture<Boolean>();
            run = json ? watch.quietly(never) : watch.live(never, "leaves");
        }
        return Attendance.report(run, json, process);
    }
}
