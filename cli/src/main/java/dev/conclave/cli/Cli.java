package dev.conclave.cli;

import dev.conclave.cli.display.Style;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;

/** Builds the {@code conclave} command. */
public final class Cli {
    private Cli() {}

    /**
     * The command with its writers, error handling and exit statuses. A subcommand that is added to it shares those,
     * and inherits {@code --help}.
     */
    public static CommandLine commandLine() {
        return commandLine(Surroundings.ofProcess());
    }

    static CommandLine commandLine(Surroundings surroundings) {
        var failures = new Failures(surroundings);
        var root = new CommandLine(new RootCommand(surroundings))
                // A task may well start with "@".
                .setExpandAtFiles(false)
                .setParameterExceptionHandler(failures)
                .setExecutionExceptionHandler(failures);
        root.setExecutionStrategy(parsed -> {
            // picocli hands settings down only to the subcommands that it has at the time.
            setOutput(root, surroundings);
            return new CommandLine.RunLast().execute(parsed);
        });
        setOutput(root, surroundings);
        return root;
    }

    private static void setOutput(CommandLine root, Surroundings surroundings) {
        Ansi ansi = surroundings.outStyle() == Style.COLOURED ? Ansi.ON : Ansi.OFF;
        root.setOut(surroundings.out())
                .setErr(surroundings.err())
                .setColorScheme(CommandLine.Help.defaultColorScheme(ansi))
                .setUsageHelpLongOptionsMaxWidth(26);
    }
}
