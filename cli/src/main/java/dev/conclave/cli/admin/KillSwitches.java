package dev.conclave.cli.admin;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.RunReport;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.display.StatusReport;
import dev.conclave.cli.display.Style;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.run.RunWatcher;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.Freeze;
import dev.conclave.client.JsonObject;
import dev.conclave.client.Run;
import dev.conclave.protocol.Status;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that stop work, for a while or for good. */
public final class KillSwitches {
    private static final Duration CANCEL_PATIENCE = Duration.ofSeconds(30);

    /** The server waits up to two minutes for the cost of a model call whose end was lost. */
    private static final Duration SETTLING_PATIENCE = Duration.ofSeconds(130);

    private KillSwitches() {}

    /** A switch on one run. It reports the state that the server gave, not the one that was asked for. */
    abstract static class OnRun implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Parameters(index = "0", paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
        String id = "";

        @Option(names = "--json", description = "Print the run object.")
        boolean json;

        void report(Run run, @Nullable String agent) {
            ProcessEnvironment process = locations.process();
            Style style = process.outStyle();
            if (json) {
                process.printJson(run.json());
                return;
            }
            process.print(List.of(run.allAgents().stream()
                    .filter(candidate -> candidate.name().equals(agent))
                    .findFirst()
                    .map(found -> "Agent " + style.bold(SafeText.line(found.name())) + " of run " + id + ": "
                            + style.status(found.paused() ? "paused" : found.status()))
                    .orElseGet(() -> RunReport.headline(run, style))));
        }
    }

    /** A switch on everything, or on one profile. */
    abstract static class OnProfile implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Option(names = "--profile", paramLabel = "PROFILE", description = "Only this profile.")
        @Nullable
        String profile;

        @Option(names = "--json", description = "Print the freezes in force as JSON.")
        boolean json;

        void apply(Function<ConclaveClient, List<Freeze>> request) {
            // An unset shell variable must not turn a switch on one profile into a switch on all.
            if (profile != null && profile.isBlank()) {
                throw new CommandFailure(CommandFailure.INVALID, "--profile is empty. Name one, or leave it out.");
            }
            ProcessEnvironment process = locations.process();
            List<Freeze> frozen = new ServerConnection(locations).first(request);
            if (json) {
                process.printJson(JsonObject.empty()
                        .with("frozen", frozen.stream().map(Freeze::json).toList()));
            } else {
                process.print(StatusReport.freezes(frozen, process.outStyle()));
            }
        }
    }

    @Command(
            name = "cancel",
            description = "Cancel a run, and wait until its sandboxes are gone.",
            footerHeading = "%nExample:%n",
            footer = "  conclave cancel nightly-42")
    public static final class Cancel extends OnRun {
        @Override
        public void run() {
            var connection = new ServerConnection(locations);
            Run asked = connection.first(client -> client.cancel(id));
            Run run = asked.hasEnded() ? asked : connection.client().run(id, CANCEL_PATIENCE);
            if (!run.hasEnded()
                    && run.allAgents().stream().allMatch(agent -> Status.OF_ENDED_AGENTS.contains(agent.status()))) {
                locations
                        .process()
                        .note(
                                "Its agents have stopped. The run ends once the cost of its last model calls is known, within two minutes.");
                run = connection.client().run(id, SETTLING_PATIENCE);
            }
            boolean done = run.hasEnded() && RunWatcher.awaitTeardown(connection.client(), id);
            report(run, null);
            if (!done) {
                throw new CommandFailure(
                        CommandFailure.FAILED,
                        "The run is being cancelled, but its sandboxes are not gone yet. See: conclave status");
            }
        }
    }

    @Command(
            name = "pause",
            description = "Pause a run or one agent: its processes and its time-out stop.",
            footerHeading = "%nExamples:%n",
            footer = {"  conclave pause nightly-42", "  conclave pause nightly-42 fixer-1"})
    public static final class Pause extends OnRun {
        @Parameters(
                index = "1",
                arity = "0..1",
                paramLabel = "AGENT",
                converter = OptionTypes.Name.class,
                description = "Only this agent.")
        @Nullable
        String agent;

        @Override
        public void run() {
            report(new ServerConnection(locations).first(client -> client.pause(id, agent)), agent);
        }
    }

    @Command(
            name = "resume",
            description = "Let a paused run or agent go on.",
            footerHeading = "%nExamples:%n",
            footer = {"  conclave resume nightly-42", "  conclave resume nightly-42 fixer-1"})
    public static final class Resume extends OnRun {
        @Parameters(
                index = "1",
                arity = "0..1",
                paramLabel = "AGENT",
                converter = OptionTypes.Name.class,
                description = "Only this agent.")
        @Nullable
        String agent;

        @Override
        public void run() {
            report(new ServerConnection(locations).first(client -> client.resume(id, agent)), agent);
        }
    }

    @Command(
            name = "revoke",
            description = "Cut one agent off and stop it. The rest of its run goes on.",
            footerHeading = "%nExample:%n",
            footer = "  conclave revoke nightly-42 fixer-1")
    public static final class Revoke extends OnRun {
        @Parameters(
                index = "1",
                paramLabel = "AGENT",
                converter = OptionTypes.Name.class,
                description = "The agent's name.")
        String agent = "";

        @Override
        public void run() {
            Run run = new ServerConnection(locations).first(client -> client.revoke(id, agent));
            boolean stillStopping = run.allAgents().stream()
                    .anyMatch(found ->
                            found.name().equals(agent) && found.status().equals("running"));
            if (stillStopping && !json) {
                locations.process().print(List.of("Agent " + agent + " of run " + id + ": revoked, and stopping"));
            } else {
                report(run, agent);
            }
        }
    }

    @Command(
            name = "freeze",
            description = {
                "Let no run start and no request leave a sandbox.",
                "A freeze lasts until it is lifted, across restarts."
            },
            footerHeading = "%nExamples:%n",
            footer = {"  conclave freeze", "  conclave freeze --profile ci"})
    public static final class FreezeAll extends OnProfile {
        @Override
        public void run() {
            apply(client -> client.freeze(profile));
        }
    }

    @Command(
            name = "unfreeze",
            description = "Lift a freeze.",
            footerHeading = "%nExamples:%n",
            footer = {"  conclave unfreeze", "  conclave unfreeze --profile ci"})
    public static final class Unfreeze extends OnProfile {
        @Override
        public void run() {
            apply(client -> client.unfreeze(profile));
        }
    }
}
