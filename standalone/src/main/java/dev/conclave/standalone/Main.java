package dev.conclave.standalone;

import dev.conclave.cli.Cli;
import dev.conclave.cli.audit.AuditCommand;
import dev.conclave.cli.audit.PolicyCommand;
import dev.conclave.standalone.mcp.McpCommand;
import picocli.CommandLine;

/** The entry point that {@code bin/conclave} starts. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    public static CommandLine commandLine() {
        return Cli.commandLine()
                .addSubcommand(new ServeCommand())
                .addSubcommand(new McpCommand())
                .addSubcommand(new ConfigCommand())
                .addSubcommand(new ImageCommand())
                .addSubcommand(new DoctorCommand())
                .addSubcommand(new SynthesizeCommand())
                .addSubcommand(new AuditCommand(OfflineVerification::verify))
                .addSubcommand(new PolicyCommand())
                .addSubcommand(new TopicsCommand())
                .addSubcommand(new DeadLettersCommand());
    }
}
