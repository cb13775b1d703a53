package dev.conclave.cli.admin;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.display.StatusReport;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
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
public final class ServerCommands {
    private ServerCommands() {}

    @Command(
            name = "start",
            description = "Start the server in the background, to stay until it is stopped.",
            footerHeading = "%nExample:%n",
            footer = "  conclave start --config team.yaml")
    public static final class Start implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Override
        public void run() {
            LocalServer local = locations.localServer();
            ServerRecord server = local.obtainLasting();
            locations
                    .process()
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
    public static final class Stop implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Override
        public void run() {
            boolean stopped = locations.localServer().stop();
            locations.process().print(List.of(stopped ? "The server has stopped." : notRunning(locations)));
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
    public static final class Status implements Callable<Integer> {
        @Mixin
        final Locations locations = new Locations();

        @Option(names = "--json", description = "Print the status as JSON.")
        boolean json;

        @Override
        public Integer call() {
            var connection = new ServerConnection(locations);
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

        private int report(ConclaveClient client, String whichProcess) {
            ProcessEnvironment process = locations.process();
            try {
                ServerStatus status = client.status();
                if (json) {
                    process.printJson(status.json());
                } else {
                    process.print(StatusReport.lines(status, client.server() + whichProcess, process.outStyle()));
                }
                return status.healthy() ? 0 : CommandFailure.FAILED;
            } catch (ConnectionException e) {
                return reportAbsent(FailureHandler.messageOf(e));
            }
        }

        private int reportAbsent(String reason) {
            if (json) {
                locations
                        .process()
                        .printJson(JsonObject.empty().with("healthy", false).with("problems", List.of(reason)));
            } else {
                locations.process().print(List.of(SafeText.line(reason)));
            }
            return CommandFailure.FAILED;
        }
    }

    private static String notRunning(Locations locations) {
        return "No server is running in " + SafeText.line(locations.home().toString());
    }
}
