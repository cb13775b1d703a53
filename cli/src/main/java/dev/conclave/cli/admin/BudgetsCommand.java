package dev.conclave.cli.admin;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.BudgetReport;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.JsonObject;
import dev.conclave.client.TeamClient;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code budgets} command. */
@Command(
        name = "budgets",
        description = "Show what each named budget has spent, and when it resets.",
        footerHeading = "%nExample:%n",
        footer = "  conclave budgets --json | jq '.budgets[] | select(.exhausted)'")
public final class BudgetsCommand implements Runnable {
    @Mixin
    final Locations locations = new Locations();

    @Option(names = "--json", description = "Print them as JSON.")
    boolean json;

    @Override
    public void run() {
        var connection = new ServerConnection(locations);
        List<JsonObject> budgets = connection.first(
                client -> new TeamClient(client.server(), connection.token().orElse(null)).budgets());
        ProcessEnvironment process = locations.process();
        if (json) {
            process.printJson(JsonObject.empty().with("budgets", budgets));
        } else if (budgets.isEmpty()) {
            process.note("No budget applies. They are set under 'budgets' in the configuration.");
        } else {
            process.print(BudgetReport.lines(budgets, process.outStyle()));
        }
    }
}
