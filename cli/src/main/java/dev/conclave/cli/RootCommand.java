package dev.conclave.cli;

import dev.conclave.cli.admin.BudgetsCommand;
import dev.conclave.cli.admin.DrainCommands;
import dev.conclave.cli.admin.HousekeepingCommands;
import dev.conclave.cli.admin.KillSwitches;
import dev.conclave.cli.admin.ReloadCommand;
import dev.conclave.cli.admin.ServerCommands;
import dev.conclave.cli.admin.TokenCommand;
import dev.conclave.cli.batch.BatchCommand;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.run.LogsCommand;
import dev.conclave.cli.run.PatchCommands;
import dev.conclave.cli.run.RerunCommands;
import dev.conclave.cli.run.RunCommand;
import dev.conclave.cli.run.RunsCommand;
import dev.conclave.cli.run.ShowCommand;
import dev.conclave.cli.run.SteeringCommands;
import dev.conclave.cli.run.WaitCommand;
import dev.conclave.cli.shell.AttachCommand;
import dev.conclave.cli.shell.ExecCommand;
import dev.conclave.cli.shell.ShellCommand;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Mixin;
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
            BatchCommand.class,
            ShowCommand.class,
            LogsCommand.class,
            PatchCommands.Diff.class,
            PatchCommands.Apply.class,
            WaitCommand.class,
            SteeringCommands.Tell.class,
            SteeringCommands.Approvals.class,
            SteeringCommands.Allow.class,
            SteeringCommands.Deny.class,
            RerunCommands.Retry.class,
            RerunCommands.Recheck.class,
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
            BudgetsCommand.class,
            ReloadCommand.class,
            HousekeepingCommands.Delete.class,
            HousekeepingCommands.Prune.class,
            HousekeepingCommands.Du.class,
            TokenCommand.class,
            ServerCommands.Start.class,
            ServerCommands.Stop.class,
            ServerCommands.Status.class,
            CompletionCommand.class
        })
final class RootCommand implements ProcessEnvironment.Holder {
    private final ProcessEnvironment process;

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

    RootCommand(ProcessEnvironment process) {
        this.process = process;
    }

    @Override
    public ProcessEnvironment process() {
        return process;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = RootCommand.class.getPackage().getImplementationVersion();
            return new String[] {"conclave " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
