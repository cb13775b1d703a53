package dev.conclave.standalone.server;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.server.ServerRecord;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.config.Reloader;
import dev.conclave.kit.service.Service;
import dev.conclave.runapi.ServerState;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.BeansException;
import org.springframework.boot.web.server.PortInUseException;
import org.springframework.boot.web.server.WebServerException;
import org.springframework.context.ApplicationContextException;

/** The life of a server process: it takes the home, starts, announces itself, and stops on a signal or when idle. */
public final class ServerProcess {
    private static final Logger LOG = LoggerFactory.getLogger(ServerProcess.class);
    private static final int HOME_IS_TAKEN = 3;
    private static final Duration HEALTH_PATIENCE = Duration.ofMinutes(1);

    private final CountDownLatch signalled = new CountDownLatch(1);
    private final CountDownLatch stopped = new CountDownLatch(1);

    private ServerProcess() {}

    /**
     * Returns when the server has stopped.
     *
     * @param idleExit how long it may be idle; null for ever
     * @param background whether it logs to {@code server.log} in place of standard error. Such a server's working
     *     directory is its home
     */
    public static void serve(ServerPlan plan, Path homeFolder, @Nullable Duration idleExit, boolean background)
            throws IOException, InterruptedException {
        Home home = Home.open(homeFolder);
        try (HomeLock _ = HomeLock.tryAcquire(home)
                .orElseThrow(() -> new CommandFailure(
                        HOME_IS_TAKEN,
                        "Another server holds " + home.root()
                                + ". Stop it with 'conclave stop', or set CONCLAVE_HOME to another folder."))) {
            plan.logging().apply(Optional.of(Path.of("server.log")).filter(_ -> background));
            Thread.setDefaultUncaughtExceptionHandler((thread, fault) -> LOG.atError()
                    .addKeyValue("thread", thread.getName())
                    .setCause(fault)
                    .log("A thread has died"));
            new ServerProcess().run(plan, home, idleExit);
        }
    }

    private void run(ServerPlan plan, Home home, @Nullable Duration idleExit) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::holdExitUntilStopped, "signal"));
        try (var server = new Server(plan, home)) {
            server.start(System.getenv());
            Optional<ServerState> api = server.api();
            if (api.isPresent()) {
                serveApi(api.get(), plan, home, idleExit);
            } else {
                serveWithoutApi(plan, home);
            }
            LOG.info("Stopping");
        } catch (ExecutionException | IOException e) {
            LOG.debug("The server did not start", e);
            throw new CommandFailure(CommandFailure.FAILED, "The server did not start. " + causeOf(e));
        } finally {
            stopped.countDown();
        }
    }

    private void serveApi(ServerState api, ServerPlan plan, Home home, @Nullable Duration idleExit)
            throws InterruptedException, IOException {
        // With the other services in other processes, it announces itself all the same and health says what is missing.
        Instant deadline = Instant.now().plus(HEALTH_PATIENCE);
        if (!awaitUnlessSignalled(() -> api.isHealthy() || Instant.now().isAfter(deadline), Duration.ofMillis(20))) {
            return;
        }
        announce(
                plan,
                (files, variables) ->
                        ServerRecord.announce(home.root(), api.url(), idleExit != null, files, variables));
        try {
            LOG.info("Serving at {} from {}", api.url(), home.root());
            awaitUnlessSignalled(
                    () -> idleExit != null && api.idleFor().compareTo(idleExit) >= 0, Duration.ofMillis(500));
        } finally {
            ServerRecord.withdraw(home.root());
        }
    }

    private void serveWithoutApi(ServerPlan plan, Home home) throws InterruptedException {
        announce(plan, (files, variables) -> ServerRecord.announce(home.root(), null, false, files, variables));
        try {
            LOG.info("Serving {}", plan.services.stream().map(Service::name).toList());
            signalled.await();
        } finally {
            ServerRecord.withdraw(home.root());
        }
    }

    /** A fault in any section refuses a reload. One that applies all changes makes the record current again. */
    private static void announce(ServerPlan plan, BiConsumer<List<Path>, Set<String>> record) {
        Configuration first = plan.configuration;
        record.accept(first.files(), first.variablesRead());
        Reloader reloader = first.reloader();
        reloader.join(fresh -> {
            var _ = ServerPlan.check(
                    fresh.files().getFirst(),
                    System.getenv(),
                    plan.services.stream().map(Service::name).toList());
            var variables = new HashSet<>(first.variablesRead());
            variables.addAll(fresh.variablesRead());
            return reloader.needingRestart(fresh).isEmpty() ? () -> record.accept(fresh.files(), variables) : () -> {};
        });
    }

    private boolean awaitUnlessSignalled(BooleanSupplier condition, Duration interval) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            if (signalled.await(interval.toMillis(), TimeUnit.MILLISECONDS)) {
                return false;
            }
        }
        return true;
    }

    private void holdExitUntilStopped() {
        signalled.countDown();
        try {
            if (!stopped.await(2, TimeUnit.MINUTES)) {
                LOG.error("The server did not stop in two minutes, and exits as it is");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The first message that is about the fault, and not about Spring's beans or a thread. */
    private static String causeOf(Throwable fault) {
        boolean wrapper = fault instanceof ExecutionException
                || fault instanceof BeansException
                || (fault instanceof WebServerException && !(fault instanceof PortInUseException))
                || fault instanceof ApplicationContextException;
        Throwable cause = fault.getCause();
        return wrapper && cause != null
                ? causeOf(cause)
                : Objects.requireNonNullElse(fault.getMessage(), fault.toString());
    }
}
