package dev.conclave.cli;

import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.display.StatusReport;
import dev.conclave.cli.server.LocalServer;
import dev.conclave.cli.server.ServerRecord;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ConnectionException;
import dev.conclave.client.JsonObject;
import dev.conclave.client.ServerStatus;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands about the server itself. */
final class ServerCommands {
    private ServerCommands() {}

    @Command(
            name = "start",
            description = "Start the server in the background, to stay until it is stopped.",
            footerHeading = "%nExample:%n",
            footer = "  conclave start --config team.yaml")
    static final class Start implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Override
        public void run() {
            LocalServer local = locations.localServer();
            ServerRecord server = local.obtainLasting();
            locations
                    .surroundings()
                    .print(List.of(
                            "The server is running at " + server.url() + " (pid " + server.pid() + ").",
                            "Its log is " + SafeText.line(local.log().toString())));
        }
    }

    @Command(
            name = "stop",
            description = "Cancel all unfinished runs, and stop this home's server.",
            footerHeading = "%nExample:%n",
            footer = "  conclave stop")
    static final class Stop implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Override
        public void run() {
            boolean stopped = locations.localServer().stop();
            locations.surroundings().print(List.of(stopped ? "The server has stopped." : notRunning(locations)));
        }
    }

    @Command(
            name = "status",
            description = {
                "Show the server's health, backends and live sandboxes.",
                "It starts no server, and exits with 1 unless there is a healthy one."
            },
            footerHeading = "%nExample:%n",
            footer = "  conclave status --json | jq .active_runs")
    static final class Status implements Callable<Integer> {
        @Mixin
        final Locations locations = new Locations();

        @Option(names = "--json", description = "Print the status as JSON.")
        boolean json;

        @Override
        public Integer call() {
            var connection = new Connection(locations);
            Optional<ConclaveClient> named = connection.named();
            if (named.isPresent()) {
                return report(named.get(), "");
            }
            LocalServer local = locations.localServer();
            ServerRecord server = local.find().orElse(null);
            if (server == null) {
                return reportAbsent(
                        local.isHomeTaken()
                                ? "The server is starting or stopping. See " + local.log()
                                : notRunning(locations));
            }
            local.warnIfOutdated(server);
            return report(
                    connection.clientOf(server),
                    " (pid " + server.pid() + (server.exitsWhenIdle() ? ", exits when idle)" : ")"));
        }

        private int report(ConclaveClient client, String process) {
            Surroundings surroundings = locations.surroundings();
            try {
                ServerStatus status = client.status();
                if (json) {
                    surroundings.printJson(status.json());
                } else {
                    surroundings.print(StatusReport.lines(status, client.server() + process, surroundings.outStyle()));
                }
                return status.healthy() ? 0 : CommandFailure.FAILED;
            } catch (ConnectionException e) {
                return reportAbsent(Failures.messageOf(e));
            }
        }

        private int reportAbsent(String reason) {
            if (json) {
                locations
                        .surroundings()
                        .printJson(JsonObject.empty().with("healthy", false).with("problems", List.of(reason)));
            } else {
                locations.surroundings().print(List.of(SafeText.line(reason)));
            }
            return CommandFailure.FAILED;
        }
    }

    private static String notRunning(Locations locations) {
        return "No server is running in " + SafeText.line(locations.home().toString());
    }
}
