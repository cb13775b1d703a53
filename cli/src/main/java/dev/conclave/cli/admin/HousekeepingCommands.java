package dev.conclave.cli.admin;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.SingleRequest;
import dev.conclave.cli.display.HousekeepingReport;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.client.HousekeepingClient;
import dev.conclave.client.JsonObject;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that remove what the server has stored, and show how much that is. */
public final class HousekeepingCommands {
    private HousekeepingCommands() {}

    abstract static class OneRequest implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Option(names = "--json", description = "Print the server's reply as JSON.")
        boolean json;

        void send(Function<HousekeepingClient, JsonObject> request, Function<JsonObject, List<String>> report) {
            JsonObject reply = SingleRequest.send(locations, HousekeepingClient::new, request);
            if (json) {
                locations.process().printJson(reply);
            } else {
                locations.process().print(report.apply(reply));
            }
        }
    }

    @Command(
            name = "delete",
            description = {
                "Erase an ended run, with its task, files, answers and events.",
                "The trail keeps who deleted it and what it spent. This cannot be undone."
            },
            footerHeading = "%nExample:%n",
            footer = "  conclave delete nightly-42")
    public static final class Delete extends OneRequest {
        @Parameters(index = "0", paramLabel = "RUN", description = "Its id, as in: conclave runs")
        String run = "";

        @Override
        public void run() {
            if (run.replace(".", "").isBlank()) {
                throw new CommandFailure(CommandFailure.INVALID, "RUN names no run. See: conclave runs");
            }
            send(client -> client.delete(run), HousekeepingReport::deletion);
        }
    }

    @Command(
            name = "prune",
            description = "Remove now what is older than the section 'retention' allows.",
            footerHeading = "%nExamples:%n",
            footer = {"  conclave prune --dry-run", "  conclave prune"})
    public static final class Prune extends OneRequest {
        @Option(names = "--dry-run", description = "Only count it.")
        boolean dryRun;

        @Override
        public void run() {
            send(client -> client.prune(dryRun), HousekeepingReport::pruning);
        }
    }

    @Command(
            name = "du",
            description = "Show what takes the server's disk, and what would free some.",
            footerHeading = "%nExample:%n",
            footer = "  conclave du")
    public static final class Du extends OneRequest {
        @Override
        public void run() {
            send(
                    HousekeepingClient::diskUsage,
                    reply -> HousekeepingReport.disk(reply, locations.process().outStyle()));
        }
    }
}
