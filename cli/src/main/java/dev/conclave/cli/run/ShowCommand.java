package dev.conclave.cli.run;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.RunReport;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.Run;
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
        Run run = new ServerConnection(locations).first(client -> client.run(id));
        if (json) {
            process.printJson(run.json());
        } else {
            process.print(RunReport.whole(run, process.outStyle()));
        }
    }
}
