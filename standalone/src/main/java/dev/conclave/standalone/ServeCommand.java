package dev.conclave.standalone;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.standalone.server.ServerPlan;
import dev.conclave.standalone.server.ServerProcess;
import java.io.IOException;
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
        name = "serve",
        description = "Run all services, or the named ones, in the foreground.",
        footer = {"", "Examples:", "  conclave serve", "  conclave serve sandbox-manager worker-bridge gateway"})
final class ServeCommand implements Callable<Integer> {
    @Mixin
    private Locations locations = new Locations();

    @Parameters(
            paramLabel = "SERVICE",
            description = "run-api, sandbox-manager, worker-bridge, gateway, audit-service or synthesis-service.")
    private List<String> services = new ArrayList<>();

    @Option(
            names = "--idle-exit",
            paramLabel = "SECONDS",
            description = "Exit after this long with no run and no request.")
    private @Nullable Integer idleSeconds;

    @Option(names = "--background", hidden = true, description = "Log to server.log in the working directory.")
    private boolean background;

    @Override
    public Integer call() throws IOException, InterruptedException {
        ServerPlan plan = Inputs.checked(() -> ServerPlan.check(locations.configFile(), System.getenv(), services));
        if (idleSeconds != null && (idleSeconds < 1 || !plan.servesApi())) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    "--idle-exit takes 1 or more seconds, and needs run-api among the services.");
        }
        ServerProcess.serve(
                plan, locations.home(), idleSeconds == null ? null : Duration.ofSeconds(idleSeconds), background);
        return 0;
    }
}
