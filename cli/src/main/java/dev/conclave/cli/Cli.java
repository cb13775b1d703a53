package dev.conclave.cli;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.display.Style;
import dev.conclave.cli.process.ProcessEnvironment;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ScopeType;

/** Builds the {@code conclave} command. */
public final class Cli {
    private Cli() {}

    /**
     * The command with its writers, error handling and exit statuses. A subcommand that is added to it shares those,
     * and inherits {@code --help}.
     */
    public static CommandLine commandLine() {
        return commandLine(ProcessEnvironment.ofProcess());
    }

    /** Runs one of the commands that only talk to a server, and gives its exit status. */
    public static int execute(ProcessEnvironment process, String... arguments) {
        return commandLineFor(arguments[0], process).execute(arguments);
    }

    static CommandLine commandLine(ProcessEnvironment process) {
        return configured(new CommandLine(new RootCommand(process)), process);
    }

    /** With that one subcommand alone: reading the annotations of all the others would take longer than running it. */
    static CommandLine commandLineFor(String name, ProcessEnvironment process) {
        Command whole = RootCommand.class.getAnnotation(Command.class);
        for (Class<?> subcommand : whole.subcommands()) {
            if (subcommand.getAnnotation(Command.class).name().equals(name)) {
                CommandSpec root = CommandSpec.wrapWithoutInspection(new RootCommand(process))
                        .name(whole.name())
                        .addOption(OptionSpec.builder("-h", "--help")
                                .usageHelp(true)
                                .scopeType(ScopeType.INHERIT)
                                .order(Locations.ORDER + 1)
                                .description("Show this help.")
                                .build());
                return configured(new CommandLine(root).addSubcommand(subcommand), process);
            }
        }
        return commandLine(process);
    }

    private static CommandLine configured(CommandLine root, ProcessEnvironment process) {
        var failures = new FailureHandler(process);
        root
                // A task may well start with "@".
                .setExpandAtFiles(false)
                .setParameterExceptionHandler(failures)
                .setExecutionExceptionHandler(failures);
        root.setExecutionStrategy(parsed -> {
            // picocli hands settings down only to the subcommands that it has at the time.
            setOutput(root, process);
            return new CommandLine.RunLast().execute(parsed);
        });
        setOutput(root, process);
        return root;
    }

    private static void setOutput(CommandLine root, ProcessEnvironment process) {
        Ansi ansi = process.outStyle() == Style.COLOURED ? Ansi.ON : Ansi.OFF;
        root.setOut(process.out())
                .setErr(process.err())
                .setColorScheme(CommandLine.Help.defaultColorScheme(ansi))
                .setUsageHelpLongOptionsMaxWidth(26);
    }
}
