package dev.conclave.cli.server;

import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ConclaveException;
import dev.conclave.client.ConnectionException;
import dev.conclave.client.ProblemException;
import dev.conclave.client.Run;
import dev.conclave.client.RunQuery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * The server of one home. Commands do not coordinate with each other: the server's lock on the home picks one winner,
 * and each command keeps looking until it finds a server that answers, or finds the home free and starts one.
 */
public final class LocalServer {
    private static final Duration START_PATIENCE = Duration.ofMinutes(3);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(60);

    private final ServerSetup setup;
    private final Consumer<String> notes;
    private final Consumer<String> warnings;

    public LocalServer(ServerSetup setup, Consumer<String> notes, Consumer<String> warnings) {
        this.setup = setup;
        this.notes = notes;
        this.warnings = warnings;
    }

    /** The running server, if there is one. It starts nothing. */
    public Optional<ServerRecord> find() {
        return ServerRecord.ofLiveServer(setup.home());
    }

    /** Whether a server holds the home, even one that is still starting or already shutting down. */
    public boolean isHomeTaken() {
        return ServerLaunch.isHomeTaken(setup.home());
    }

    /** A server that answers: the running one, or a new one that exits when it has been idle for a minute. */
    public ServerRecord obtain() {
        return obtain(false);
    }

    /** A server that answers and stays until it is stopped. */
    public ServerRecord obtainLasting() {
        return obtain(true);
    }

    /** Warns if the server's configuration or keys are not the present ones. */
    public void warnIfOutdated(ServerRecord server) {
        if (setup.differsFrom(server)) {
            warnOutdated();
        }
    }

    /** Cancels every unfinished run, waits for the sandboxes to go, and ends the server. False if there was none. */
    public boolean stop() {
        boolean taken = isHomeTaken();
        if (!new Deadline(START_PATIENCE).await(() -> find().isPresent() || !isHomeTaken())) {
            throw new ServerException("A server holds " + setup.home() + " but does not answer. See " + log() + ".");
        }
        Optional<ServerRecord> server = find();
        server.ifPresent(running -> {
            if (running.servesApi()) {
                drain(running);
            }
            terminate(running);
        });
        return taken || server.isPresent();
    }

    /** The token that the server wrote into the home, if it has. */
    public Optional<String> adminToken() {
        Path file = setup.home().resolve("admin.token");
        try {
            return Optional.of(Files.readString(file).strip());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new ServerException("Could not read " + file, e);
        }
    }

    public Path log() {
        return ServerLaunch.logOf(setup.home());
    }

    private ServerRecord obtain(boolean lasting) {
        var deadline = new Deadline(START_PATIENCE);
        ServerLaunch launch = null;
        do {
            ServerRecord server = find().orElse(null);
            if (server != null) {
                if (isUsable(server, lasting, launch != null)) {
                    if (launch != null) {
                        launch.yieldTo(server);
                    }
                    return server;
                }
            } else if ((launch == null || !launch.isUnderWay()) && !isHomeTaken()) {
                if (launch == null) {
                    notes.accept(
                            lasting
                                    ? "Starting the server…"
                                    : "Starting a local server, which exits after " + ServerLaunch.IDLE_SECONDS
                                            + " idle seconds…");
                }
                launch = ServerLaunch.start(setup, lasting);
            }
        } while (deadline.pause());
        throw new ServerException(
                "The server did not answer within " + START_PATIENCE.toMinutes() + " minutes. See " + log() + ".");
    }

    /** False if the server is on its way out, by itself or because it is being replaced. */
    private boolean isUsable(ServerRecord server, boolean lasting, boolean launched) {
        ConclaveClient client = adminClient(server);
        try {
            if (!client.isHealthy() && find().isEmpty()) {
                return false;
            }
            // Having started one, a command replaces no more, or two with different keys would take turns for ever.
            BooleanSupplier replaceable = () -> (lasting || !launched) && isIdle(client);
            Reuse reuse = Reuse.decide(server.exitsWhenIdle(), setup.differsFrom(server), lasting, replaceable);
            switch (reuse) {
                case USE -> {}
                case WARN -> warnOutdated();
                case REPLACE -> {
                    notes.accept(
                            lasting
                                    ? "Replacing the server that an earlier command started."
                                    : "The configuration or the keys have changed: restarting the local server.");
                    terminate(server);
                }
                case REFUSE ->
                    throw new ServerException("A server that an earlier command started is still busy. Try again when"
                            + " its runs have ended, or cancel them with: conclave stop");
            }
            return reuse != Reuse.REPLACE;
        } catch (ConnectionException e) {
            return false;
        }
    }

    private static boolean isIdle(ConclaveClient client) {
        try {
            return client.status().isIdle();
        } catch (ProblemException e) {
            return false;
        }
    }

    private void warnOutdated() {
        warnings.accept("The configuration or the keys have changed since the server started, and it still uses the"
                + " old ones. To apply them, run 'conclave reload'. A changed environment needs a restart, when"
                + " no run is under way: conclave stop");
    }

    private void drain(ServerRecord server) {
        ConclaveClient client = adminClient(server);
        var cancelled = new HashSet<String>();
        try {
            // Runs may still arrive while the first ones end.
            boolean idle = new Deadline(STOP_PATIENCE).await(() -> {
                client.allRuns(RunQuery.unfinished())
                        .map(Run::id)
                        .filter(cancelled::add)
                        .forEach(id -> cancel(client, id));
                return client.status().isIdle();
            });
            if (!idle) {
                warnings.accept("Some runs have not ended yet. Stopping the server all the same.");
            }
        } catch (ConclaveException e) {
            warnings.accept("Could not cancel the server's runs. Stopping it all the same. " + e.getMessage());
        }
    }

    private void cancel(ConclaveClient client, String id) {
        notes.accept("Cancelling run " + id + "…");
        try {
            client.cancel(id);
        } catch (ProblemException e) {
            if (!client.run(id).hasEnded()) {
                throw e;
            }
        }
    }

    private void terminate(ServerRecord server) {
        server.process().terminate();
        if (!new Deadline(STOP_PATIENCE).await(() -> !server.process().isAlive())) {
            throw new ServerException("The server (pid " + server.pid() + ") is still running "
                    + STOP_PATIENCE.toSeconds() + " seconds after SIGTERM. See " + log() + ".");
        }
    }

    private ConclaveClient adminClient(ServerRecord server) {
        return new ConclaveClient(server.url(), adminToken().orElse(null));
    }
}
