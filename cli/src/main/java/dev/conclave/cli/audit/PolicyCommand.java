package dev.conclave.cli.audit;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.HostNeeds;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The {@code policy} command. */
@Command(
        name = "policy",
        description = "Work with network policy.",
        subcommands = PolicyCommand.Suggest.class,
        footerHeading = "%nExample:%n",
        footer = "  conclave policy suggest nightly-42")
public final class PolicyCommand {
    @Command(
            name = "suggest",
            description = "Print the allowlist lines that a run's denied requests would have needed.",
            footerHeading = "%nExample:%n",
            footer = "  conclave policy suggest nightly-42")
    static final class Suggest implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Parameters(paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
        String run = "";

        @Override
        public void run() {
            var needs = new HostNeeds();
            var connection = new ServerConnection(locations);
            // An unknown run is an error, and not a run that needs nothing.
            var _ = connection.first(client -> client.run(run));
            connection
                    .client()
                    .auditEvents(Map.of("run_id", run, "type", "egress,tool", "decision", "denied", "limit", "1000"))
                    .forEach(needs::add);
            ProcessEnvironment process = locations.process();
            List<String> lines = needs.yaml();
            process.print(lines);
            process.note(
                    lines.isEmpty()
                            ? "No request of run " + run + " was denied a host."
                            : "The agents chose these hosts. Allow only those that you trust with the run's data.");
        }
    }
}
