package dev.conclave.cli.run;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.RunReport;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ProblemException;
import dev.conclave.client.Run;
import dev.conclave.client.RunQuery;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        description = "Show one run: its answer, its agents and its cost.",
        footerHeading = "%nExample:%n",
        footer = "  conclave show nightly-42")
public final class ShowCommand implements Runnable {
    @Mixin
    final Locations locations = new Locations();

    @Parameters(paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
    String id = "";

    @Option(names = "--json", description = "Print the run object.")
    boolean json;

    @Override
    public void run() {
        ProcessEnvironment process = locations.process();
        var connection = new ServerConnection(locations);
        Run run = connection.first(client -> client.run(id));
        if (json) {
            process.printJson(run.json());
        } else {
            process.print(RunReport.whole(run, childrenOf(run, connection.client()), process.outStyle()));
        }
    }

    private static List<Run> childrenOf(Run run, ConclaveClient client) {
        try {
            return run.hasEnded() ? client.runs(RunQuery.all().parent(run.id())).items() : List.of();
        } catch (ProblemException serverOfFirstRelease) {
            return List.of();
        }
    }
}
