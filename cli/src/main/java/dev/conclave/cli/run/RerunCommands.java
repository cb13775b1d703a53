package dev.conclave.cli.run;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.client.JsonObject;
import dev.conclave.client.Run;
import dev.conclave.client.SteeringClient;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that start a run from an ended one, and keep what was paid for. */
public final class RerunCommands {
    private RerunCommands() {}

    abstract static class OnParent implements Callable<Integer> {
        @Mixin
        final Locations locations = new Locations();

        @Mixin
        final Attendance attendance = new Attendance();

        @Parameters(index = "0", paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
        String id = "";

        int start(Function<SteeringClient, Run> request) {
            var connection = new ServerConnection(locations);
            return attendance.start(
                    () -> connection.first(client -> request.apply(client.steering(id))),
                    connection,
                    locations.process());
        }
    }

    @Command(
            name = "retry",
            description = {
                "Run the failed agents again, and weigh all together.",
                "It is a new run, in which the other agents' results stand."
            },
            footerHeading = "%nExamples:%n",
            footer = {"  conclave retry nightly-42", "  conclave retry nightly-42 agent-3 --timeout 1h"})
    public static final class Retry extends OnParent {
        @Parameters(
                index = "1..*",
                paramLabel = "AGENT",
                converter = OptionTypes.Name.class,
                description = "Default: all that did not succeed.")
        List<String> agents = new ArrayList<>();

        @Option(
                names = "--max-cost",
                paramLabel = "USD",
                converter = OptionTypes.Dollars.class,
                description = "The new run's budget. Default: as before.")
        @Nullable
        BigDecimal maxCost;

        @Option(
                names = "--timeout",
                paramLabel = "TIME",
                converter = OptionTypes.Span.class,
                description = "The time that each agent has. Default: as before.")
        @Nullable
        Duration timeout;

        @Override
        public Integer call() {
            JsonObject changes = JsonObject.empty()
                    .withOptional("max_cost_usd", maxCost)
                    .withOptional("timeout_seconds", timeout == null ? null : timeout.toSeconds());
            return start(run -> run.retry(agents, changes));
        }
    }

    @Command(
            name = "recheck",
            description = {
                "Judge a run's patches again, with a mended check.",
                "It is a new run, which starts no agent and calls no model."
            },
            footerHeading = "%nExample:%n",
            footer = "  conclave recheck nightly-42 --check \"make test\"")
    public static final class Recheck extends OnParent {
        @Option(names = "--check", paramLabel = "CMD", description = "A shell command. Default: the run's own check.")
        @Nullable
        String check;

        @Option(names = "--protect", paramLabel = "GLOB", description = "Paths to put back before it. Repeatable.")
        List<String> protect = new ArrayList<>();

        @Option(names = "--report", paramLabel = "GLOB", description = "The JUnit XML files that it leaves.")
        @Nullable
        String report;

        @Option(names = "--retries", paramLabel = "N", description = "Further tries of a failed check.")
        @Nullable
        Integer retries;

        @Override
        public Integer call() {
            JsonObject changes = JsonObject.empty()
                    .withOptional("check", RepositoryOptions.shell("--check", check))
                    .withOptional("protect", protect.isEmpty() ? null : protect)
                    .withOptional("report", report)
                    .withOptional("retries", retries);
            return start(run -> run.recheck(changes));
        }
    }
}
