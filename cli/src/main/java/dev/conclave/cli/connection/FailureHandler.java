package dev.conclave.cli.connection;

import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.server.ServerException;
import dev.conclave.client.ConclaveException;
import dev.conclave.client.ConnectionException;
import dev.conclave.client.ProblemException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever ends a command into a message and an exit status. Only a bug shows a stack trace. */
public final class FailureHandler
        implements CommandLine.IParameterExceptionHandler, CommandLine.IExecutionExceptionHandler {
    private static final int UNAUTHORIZED = 401;

    private final ProcessEnvironment process;

    public FailureHandler(ProcessEnvironment process) {
        this.process = process;
    }

    /** A refusal as a failure, with a line for each fault. */
    public static CommandFailure of(ProblemException problem, Function<ProblemException.Fault, String> describe) {
        String message = problem.faults().isEmpty()
                ? messageOf(problem)
                : problem.faults().stream().map(describe).collect(Collectors.joining("\n"));
        if (problem.status() == UNAUTHORIZED) {
            message += "\nSet CONCLAVE_TOKEN to a token of that server, such as the one in its home's admin.token.";
        }
        boolean callersFault = problem.status() / 100 == 4 && !problem.isTemporary();
        return new CommandFailure(callersFault ? CommandFailure.INVALID : CommandFailure.FAILED, message);
    }

    public static String describe(ProblemException.Fault fault) {
        return fault.field().isEmpty() ? fault.message() : fault.field() + ": " + fault.message();
    }

    public static String messageOf(Throwable fault) {
        return Objects.requireNonNullElse(fault.getMessage(), fault.toString());
    }

    /** Prints the fault, and gives the exit status for it. */
    public int report(Exception fault) {
        CommandFailure failure = explain(fault);
        process.err().println(SafeText.block(messageOf(failure)));
        return failure.exitStatus();
    }

    @Override
    public int handleExecutionException(Exception fault, CommandLine command, ParseResult parsed) {
        return report(fault);
    }

    @Override
    public int handleParseException(ParameterException fault, String[] arguments) {
        PrintWriter err = process.err();
        CommandLine command = fault.getCommandLine();
        boolean lacksCommand =
                !command.getSubcommands().isEmpty() && messageOf(fault).equals("Missing required subcommand");
        if (lacksCommand) {
            command.usage(err, CommandLine.Help.Ansi.OFF);
        } else {
            err.println(SafeText.block(messageOf(fault)));
            UnmatchedArgumentException.printSuggestions(fault, err);
            err.println("See: " + command.getCommandSpec().qualifiedName() + " --help");
        }
        err.flush();
        return CommandFailure.INVALID;
    }

    private static CommandFailure explain(Exception fault) {
        return switch (fault) {
            case CommandFailure failure -> failure;
            case ProblemException problem -> of(problem, FailureHandler::describe);
            case ConnectionException _ ->
                new CommandFailure(
                        CommandFailure.FAILED, messageOf(fault) + "\nCheck the server with: conclave status");
            case ConclaveException _ -> new CommandFailure(CommandFailure.FAILED, messageOf(fault));
            case ServerException server ->
                new CommandFailure(
                        server.isInvalidConfiguration() ? CommandFailure.INVALID : CommandFailure.FAILED,
                        messageOf(fault));
            case IOException _, UncheckedIOException _ -> new CommandFailure(CommandFailure.FAILED, fault.toString());
            default -> {
                var trace = new StringWriter();
                fault.printStackTrace(new PrintWriter(trace));
                yield new CommandFailure(
                        CommandFailure.FAILED, "This is a bug in Conclave. Please report it:\n" + trace);
            }
        };
    }
}
