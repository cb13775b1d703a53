package dev.conclave.cli.run;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.ApprovalList;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.Approval;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.JsonObject;
import dev.conclave.client.Run;
import dev.conclave.client.SteeringClient;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that work with a run while it goes. */
public final class SteeringCommands {
    private SteeringCommands() {}

    @Command(
            name = "tell",
            description = {
                "Send a message to the agents of a run.",
                "Each gets it at its next step, or with its task if it has not started."
            },
            footerHeading = "%nExample:%n",
            footer = "  conclave tell nightly-42 \"Use the logger that is already there\"")
    public static final class Tell implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Parameters(index = "0", paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
        String id = "";

        @Parameters(index = "1", paramLabel = "TEXT", description = "The message.")
        String text = "";

        @Option(
                names = "--agent",
                paramLabel = "AGENT",
                converter = OptionTypes.Name.class,
                description = "Only this one. Default: all that have not ended.")
        @Nullable
        String agent;

        @Option(names = "--json", description = "Print as JSON who gets it.")
        boolean json;

        @Override
        public void run() {
            List<String> agents = new ServerConnection(locations)
                    .first(client -> client.steering(id).tell(agent, text));
            if (json) {
                locations.process().printJson(JsonObject.empty().with("agents", agents));
            } else {
                locations.process().print(List.of(SafeText.line("Sent to " + String.join(", ", agents) + ".")));
            }
        }
    }

    abstract static class OnHost implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Parameters(index = "0", paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
        String id = "";

        @Parameters(index = "1", paramLabel = "HOST", description = "A host, with its port unless that is 80 or 443.")
        String host = "";

        @Option(names = "--json", description = "Print the run object.")
        boolean json;

        void decide(String outcome, BiFunction<SteeringClient, String, Run> request) {
            Run run = new ServerConnection(locations).first(client -> request.apply(client.steering(id), host));
            if (json) {
                locations.process().printJson(run.json());
            } else {
                locations
                        .process()
                        .print(List.of(SafeText.line(outcome + " " + host + " for the rest of run " + id + ".")));
            }
        }
    }

    @Command(
            name = "allow",
            description = {
                "Let a run reach a host from now on.",
                "Its profile must admit it. A wildcard or preset:NAME will do too."
            },
            footerHeading = "%nExample:%n",
            footer = "  conclave allow nightly-42 cdn.example.org")
    public static final class Allow extends OnHost {
        @Override
        public void run() {
            decide("Allowed", SteeringClient::allow);
        }
    }

    @Command(
            name = "deny",
            description = "Keep a run from a host from now on.",
            footerHeading = "%nExample:%n",
            footer = "  conclave deny nightly-42 tracker.example.org")
    public static final class Deny extends OnHost {
        @Override
        public void run() {
            decide("Denied", SteeringClient::deny);
        }
    }

    @Command(
            name = "approvals",
            description = "List the hosts that agents wait for.",
            footerHeading = "%nExample:%n",
            footer = "  conclave approvals")
    public static final class Approvals implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Option(names = "--json", description = "Print them as JSON.")
        boolean json;

        @Override
        public void run() {
            ProcessEnvironment process = locations.process();
            List<Approval> waiting = new ServerConnection(locations).first(ConclaveClient::approvals);
            if (json) {
                process.printJson(JsonObject.empty()
                        .with("approvals", waiting.stream().map(Approval::json).toList()));
            } else if (waiting.isEmpty()) {
                process.note("No agent waits for a host.");
            } else {
                process.print(ApprovalList.lines(waiting, process.clock().instant(), process.outStyle()));
                process.note("Decide with: conclave allow RUN HOST, or conclave deny RUN HOST");
            }
        }
    }
}
