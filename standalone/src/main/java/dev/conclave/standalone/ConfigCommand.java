package dev.conclave.standalone;

import dev.conclave.cli.connection.Locations;
import dev.conclave.standalone.server.ServerPlan;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "config",
        description = "Work with the configuration.",
        subcommands = ConfigCommand.Validate.class,
        footer = {"", "Example:", "  conclave config validate"})
final class ConfigCommand {
    @Command(
            name = "validate",
            description = "Check the configuration as the server would, and list every fault.",
            footer = {"", "Example:", "  conclave config validate --config team.yaml"})
    static final class Validate implements Callable<Integer> {
        @Mixin
        private Locations locations = new Locations();

        @Override
        public Integer call() {
            Path file = locations.configFile();
            Inputs.checked(() -> ServerPlan.check(file, System.getenv(), List.of()));
            Streams.out()
                    .println(file + (Files.exists(file) ? " is valid." : " does not exist, so the defaults apply."));
            return 0;
        }
    }
}
