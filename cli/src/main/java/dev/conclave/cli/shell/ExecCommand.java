package dev.conclave.cli.shell;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.SafeOutput;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.CallEnd;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "exec",
        customSynopsis = "conclave exec [OPTIONS] RUN AGENT -- CMD...",
        description = {
            "Run a command in a live sandbox, as its agent would.",
            "It exits with the command's status, or with 124 at the time-out. Ctrl-C stops the command."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  conclave exec nightly-42 fixer-1 -- git diff --stat",
            "  conclave exec -i nightly-42 shell -- tee data.csv < data.csv"
        })
public final class ExecCommand implements Callable<Integer> {
    /** As from {@code timeout}. */
    private static final int TIMED_OUT = 124;

    /** As from a program that died of SIGPIPE. */
    private static final int READER_GONE = 141;

    private static final int MAX_INPUT_BYTES = 4 << 20;

    @Mixin
    final Locations locations = new Locations();

    @Parameters(index = "0", paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
    String id = "";

    @Parameters(
            index = "1",
            paramLabel = "AGENT",
            converter = OptionTypes.Name.class,
            description = "The agent's name.")
    String agent = "";

    @Parameters(index = "2..*", arity = "1..*", paramLabel = "CMD", description = "The program and its arguments.")
    List<String> command = new ArrayList<>();

    @Option(
            names = {"-i", "--stdin"},
            description = "Read standard input to its end, up to 4 MiB, and give it to the command.")
    boolean stdin;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = OptionTypes.Span.class,
            description = "When to stop it: seconds, or 10m, 2h. Default: 10m.")
    @Nullable
    Duration timeout;

    @Override
    public Integer call() throws IOException {
        ProcessEnvironment process = locations.process();
        byte[] input = stdin ? process.in().readNBytes(MAX_INPUT_BYTES + 1) : new byte[0];
        if (input.length > MAX_INPUT_BYTES) {
            throw new CommandFailure(CommandFailure.INVALID, "The input is over 4 MiB. Send it in parts.");
        }
        CallEnd end;
        try {
            end = new ServerConnection(locations).first(client -> {
                try (OutputStream out = to(FileDescriptor.out, process.outIsTerminal());
                        OutputStream err = to(FileDescriptor.err, process.errIsTerminal())) {
                    return client.sandbox(id, agent).exec(command, input, timeout, out, err);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        } catch (UncheckedIOException e) {
            if (FailureHandler.messageOf(e).endsWith("Broken pipe")) {
                return READER_GONE;
            }
            throw e;
        }
        Integer status = end.exitCode();
        if (status == null) {
            throw failureOf(end);
        }
        return status;
    }

    /** A file or a pipe gets the very bytes. */
    private static OutputStream to(FileDescriptor descriptor, boolean terminal) {
        var stream = new FileOutputStream(descriptor) {
            @Override
            public void close() {
                // This process has more to say.
            }
        };
        return terminal ? new SafeOutput(stream) : stream;
    }

    private static CommandFailure failureOf(CallEnd end) {
        return switch (end.ending()) {
            case "timed_out" ->
                new CommandFailure(TIMED_OUT, "The command ran out of time, and was stopped. Raise --timeout.");
            case "too_much_output" ->
                new CommandFailure(
                        CommandFailure.FAILED, "The command was stopped for printing more than limits.output_bytes.");
            case "sandbox_ended" ->
                new CommandFailure(CommandFailure.FAILED, "The sandbox ended, or was cut off, while the command ran.");
            default ->
                new CommandFailure(
                        CommandFailure.FAILED, "The connection to the sandbox broke, which stops the command.");
        };
    }
}
