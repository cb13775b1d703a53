package dev.conclave.cli;

import dev.conclave.cli.display.RunReport;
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
final class ShowCommand implements Runnable {
    @Mixin
    final Locations locations = new Locations();

    @Parameters(paramLabel = "RUN", converter = Values.Name.class, description = "The run's id.")
    String id = "";

    @Option(names = "--json", description = "Print the run object.")
    boolean json;

    @Override
    public void run() {
        Surroundings surroundings = locations.surroundings();
        Run run = new Connection(locations).first(client -> client.run(id));
        if (json) {
            surroundings.printJson(run.json());
        } else {
            surroundings.print(RunReport.whole(run, surroundings.outStyle()));
        }
    }
}
