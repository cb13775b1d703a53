package dev.conclave.cli;

import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "conclave",
        description = "Runs several AI agents on one task, each in a sealed sandbox, and gives one answer with its"
                + " audit trail.%n",
        synopsisSubcommandLabel = "COMMAND",
        commandListHeading = "%nCommands:%n",
        versionProvider = RootCommand.Version.class,
        footerHeading = "%nExamples:%n",
        footer = {
            "  conclave run examples/hello.yaml",
            "  conclave run --task \"Is 2^61 - 1 prime?\" --agents 3",
            "%nExit status: 0 success, 1 the run or check failed, 2 wrong usage or input."
        },
        subcommands = {
            RunCommand.class,
            RunsCommand.class,
            ShowCommand.class,
            LogsCommand.class,
            PatchCommands.Diff.class,
            PatchCommands.Apply.class,
            ShellCommand.class,
            ExecCommand.class,
            AttachCommand.class,
            KillSwitches.Cancel.class,
            KillSwitches.Pause.class,
            KillSwitches.Resume.class,
            KillSwitches.Revoke.class,
            KillSwitches.FreezeAll.class,
            KillSwitches.Unfreeze.class,
            DrainCommands.Start.class,
            DrainCommands.Lift.class,
            TokenCommand.class,
            ServerCommands.Start.class,
            ServerCommands.Stop.class,
            ServerCommands.Status.class,
            CompletionCommand.class
        })
final class RootCommand {
    private final Surroundings surroundings;

    @Mixin
    final Locations locations = new Locations();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = Locations.ORDER + 1,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    RootCommand(Surroundings surroundings) {
        this.surroundings = surroundings;
    }

    /** The surroundings of the command line that a command is part of. */
    static Surroundings surroundingsOf(CommandSpec command) {
        return command.root().userObject() instanceof RootCommand root ? root.surroundings : Surroundings.ofProcess();
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = RootCommand.class.getPackage().getImplementationVersion();
            return new String[] {"conclave " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
