package dev.conclave.cli.shell;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.Interruption;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.Agent;
import dev.conclave.client.CallEnd;
import dev.conclave.client.Run;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "attach",
        description = {
            "Open the terminal of a live sandbox.",
            "That is a shell's own, or a new one beside an agent. Ctrl-] then d leaves it running."
        },
        footerHeading = "%nExample:%n",
        footer = "  conclave attach nightly-42 fixer-1")
public final class AttachCommand implements Callable<Integer> {
    @Mixin
    final Locations locations = new Locations();

    @Parameters(index = "0", paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
    String id = "";

    @Parameters(
            index = "1",
            paramLabel = "AGENT",
            arity = "0..1",
            converter = OptionTypes.Name.class,
            description = "Default: the run's only agent.")
    @Nullable
    String agent;

    /** Why a terminal has ended whose program has not exited. */
    static String describe(CallEnd end) {
        return switch (end.ending()) {
            case "disconnected" -> "You have left.";
            case "replaced" -> "Someone else has opened this terminal.";
            default -> "The sandbox has ended, or can no longer be reached.";
        };
    }

    @Override
    public Integer call() {
        ProcessEnvironment process = locations.process();
        var connection = new ServerConnection(locations);
        Run run = connection.first(client -> client.run(id));
        var attachment =
                new TerminalAttachment(connection.client(), id, agent == null ? onlyAgent(run) : agent, process);
        return Interruption.guard(process, interrupted -> {
            try {
                CallEnd end = attachment.attend(interrupted);
                Integer status = end.exitCode();
                if (status != null) {
                    return status;
                }
                process.note(describe(end));
                return end.equals(TerminalAttachment.LEFT) ? 0 : CommandFailure.FAILED;
            } catch (RuntimeException e) {
                return new FailureHandler(process).report(e);
            }
        });
    }

    private static String onlyAgent(Run run) {
        List<String> names = run.agents().stream().map(Agent::name).toList();
        if (names.size() != 1) {
            throw new CommandFailure(
                    CommandFailure.INVALID, "Name an agent after the run. It has: " + String.join(", ", names) + ".");
        }
        return names.getFirst();
    }
}
