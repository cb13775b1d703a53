package dev.conclave.cli.admin;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.StatusReport;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ConnectionException;
import dev.conclave.client.Drain;
import dev.conclave.client.JsonObject;
import dev.conclave.client.ServerStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that take a sandbox manager out of service, and put it back. */
public final class DrainCommands {
    private static final Duration POLL = Duration.ofMillis(500);

    private DrainCommands() {}

    abstract static class OnManager implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Parameters(index = "0", paramLabel = "MANAGER", description = "Its node, as in: conclave status")
        String node = "";

        @Option(names = "--json", description = "Print the drains in force as JSON.")
        boolean json;

        List<Drain> set(ServerConnection connection, boolean drained) {
            if (node.replace(".", "").isBlank()) {
                throw new CommandFailure(CommandFailure.INVALID, "MANAGER names no node. See: conclave status");
            }
            return connection.first(client -> client.setDrained(node, drained));
        }

        void report(List<Drain> drains) {
            ProcessEnvironment process = locations.process();
            if (json) {
                process.printJson(JsonObject.empty()
                        .with("drained", drains.stream().map(Drain::json).toList()));
            } else {
                process.print(StatusReport.drains(drains, process.outStyle()));
            }
        }
    }

    @Command(
            name = "drain",
            description = {
                "Let a sandbox manager finish its agents, and give it no new ones.",
                "A drain lasts until it is lifted, across restarts."
            },
            footerHeading = "%nExamples:%n",
            footer = {"  conclave drain node-2", "  conclave drain node-2 --wait --timeout 600"})
    public static final class Start extends OnManager {
        @Option(names = "--wait", description = "Return only when the manager is empty.")
        boolean waits;

        @Option(names = "--timeout", paramLabel = "SECONDS", description = "Wait, but fail after this long.")
        @Nullable
        Integer timeout;

        @Override
        public void run() {
            if (timeout != null && timeout < 0) {
                throw new CommandFailure(CommandFailure.INVALID, "--timeout must be 0 or more seconds.");
            }
            var connection = new ServerConnection(locations);
            List<Drain> drains = set(connection, true);
            report(waits || timeout != null ? awaitEmpty(connection.client(), drains) : drains);
        }

        private List<Drain> awaitEmpty(ConclaveClient client, List<Drain> first) {
            long start = System.nanoTime();
            List<Drain> drains = first;
            int told = 0;
            for (int left = leftIn(drains); left > 0; left = leftIn(drains)) {
                if (timeout != null
                        && Duration.ofNanos(System.nanoTime() - start).toSeconds() >= timeout) {
                    throw new CommandFailure(
                            CommandFailure.FAILED,
                            "The manager is not empty after " + timeout
                                    + " s, and stays drained. See: conclave status");
                }
                if (left != told) {
                    locations.process().note("Waiting for " + left + (left == 1 ? " attempt…" : " attempts…"));
                    told = left;
                }
                LockSupport.parkNanos(POLL.toNanos());
                drains = look(client).orElse(drains);
            }
            return drains;
        }

        private int leftIn(List<Drain> drains) {
            return drains.stream()
                    .filter(drain -> drain.node().equals(node))
                    .findFirst()
                    .orElseThrow(() -> new CommandFailure(
                            CommandFailure.FAILED, "The drain was lifted before the manager was empty."))
                    .attempts();
        }

        /** Empty while the server or its database is away, as either may be during the same upgrade. */
        private static Optional<List<Drain>> look(ConclaveClient client) {
            try {
                ServerStatus status = client.status();
                return status.activeRuns() == null ? Optional.empty() : Optional.of(status.drained());
            } catch (ConnectionException away) {
                return Optional.empty();
            }
        }
    }

    @Command(
            name = "undrain",
            description = "Give a drained sandbox manager agents again.",
            footerHeading = "%nExamples:%n",
            footer = "  conclave undrain node-2")
    public static final class Lift extends OnManager {
        @Override
        public void run() {
            report(set(new ServerConnection(locations), false));
        }
    }
}
