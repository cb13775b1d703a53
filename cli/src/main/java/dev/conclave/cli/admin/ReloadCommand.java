package dev.conclave.cli.admin;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.JsonObject;
import dev.conclave.client.ProblemException;
import dev.conclave.client.TeamClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code reload} command. */
@Command(
        name = "reload",
        description = {
            "Apply changed keys, prices, profiles and budgets with no restart.",
            "A file with faults changes nothing, and they are listed."
        },
        footerHeading = "%nExample:%n",
        footer = "  conclave reload")
public final class ReloadCommand implements Callable<Integer> {
    @Mixin
    final Locations locations = new Locations();

    @Option(names = "--json", description = "Print what has changed as JSON.")
    boolean json;

    @Override
    public Integer call() {
        JsonObject outcome = reload();
        ProcessEnvironment process = locations.process();
        if (json) {
            process.printJson(outcome);
        } else {
            process.print(lines(outcome).stream().map(SafeText::line).toList());
        }
        return outcome.objects("failed").isEmpty() ? 0 : CommandFailure.FAILED;
    }

    private JsonObject reload() {
        var connection = new ServerConnection(locations);
        ConclaveClient client = connection
                .running()
                .orElseThrow(() -> new CommandFailure(
                        CommandFailure.FAILED,
                        "No server is running. The next one reads the configuration when it starts."));
        try {
            return new TeamClient(client.server(), connection.token().orElse(null)).reload();
        } catch (ProblemException e) {
            throw FailureHandler.of(e, ProblemException.Fault::message);
        }
    }

    private static List<String> lines(JsonObject outcome) {
        List<String> applied = outcome.texts("applied");
        List<String> left = outcome.texts("needs_restart");
        var lines = new ArrayList<String>();
        lines.add(
                applied.isEmpty()
                        ? "Reloaded, with nothing new to apply."
                        : "Reloaded: " + String.join(", ", applied) + ".");
        if (!left.isEmpty()) {
            lines.add("Only a restart applies the changes to: " + String.join(", ", left) + ".");
        }
        for (JsonObject instance : outcome.objects("failed")) {
            lines.add("The " + instance.text("service").orElse("") + " on node "
                    + instance.text("node").orElse("") + " keeps its old configuration:");
            instance.texts("faults").forEach(fault -> lines.add("- " + fault));
        }
        return lines;
    }
}
