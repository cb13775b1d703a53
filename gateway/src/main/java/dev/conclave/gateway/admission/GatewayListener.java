package dev.conclave.gateway.admission;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.http.SandboxConnection;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.Denial;
import dev.conclave.protocol.SocketNames;
import dev.conclave.schemas.Grant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/** Serves {@code gateway.sock}, with a virtual thread for each connection. */
public final class GatewayListener implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(GatewayListener.class);

    /** How long a connection lives that counts towards no agent's limit. */
    private static final Duration UNCOUNTED = Duration.ofSeconds(10);

    private static final Duration POLL = Duration.ofMillis(100);

    private final SocketFolder sockets;
    private final BodyMemory memory;
    private final GrantHolders callers;
    private final BiFunction<Exchange, Grant, Route> router;
    private final Set<ConnectionScope> open = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newThreadPerTaskExecutor(
            Thread.ofVirtual().name("gateway").factory());
    private volatile @Nullable ServerSocketChannel server;

    public GatewayListener(SocketFolder sockets, GrantHolders callers, BiFunction<Exchange, Grant, Route> router) {
        this.sockets = sockets;
        this.callers = callers;
        this.router = router;
        memory = new BodyMemory(Runtime.getRuntime().maxMemory(), callers.patience());
    }

    @Override
    public void start() {
        try {
            ServerSocketChannel bound = sockets.bind(
                    SocketNames.GATEWAY,
                    address -> ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                            .bind(address, 1024));
            server = bound;
            threads.execute(() -> acceptAll(bound));
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Could not listen on " + sockets.path().resolve(SocketNames.GATEWAY), e);
        }
    }

    /** Cuts every connection, and waits for their outcomes to be recorded. */
    @Override
    public void stop() {
        ServerSocketChannel running = server;
        server = null;
        try {
            if (running != null) {
                running.close();
            }
            open.forEach(connection -> connection.cut("the gateway stopped"));
            threads.shutdown();
            if (!threads.awaitTermination(10, TimeUnit.SECONDS)) {
                threads.shutdownNow();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return server != null;
    }

    /** Before the heartbeats, which say that it serves. */
    @Override
    public int getPhase() {
        return 0;
    }

    private void acceptAll(ServerSocketChannel bound) {
        while (true) {
            try {
                var connection = new SandboxConnection(bound.accept());
                open.add(connection.tether());
                if (!isRunning()) {
                    connection.tether().cut("the gateway stopped");
                    return;
                }
                threads.execute(() -> handle(connection));
            } catch (ClosedChannelException | RejectedExecutionException stopped) {
                return;
            } catch (IOException e) {
                LOG.atWarn().addKeyValue("cause", e.toString()).log("Could not accept a connection");
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            }
        }
    }

    private void handle(SandboxConnection connection) {
        ConnectionScope scope = connection.tether();
        Future<?> deadline = callers.deadline(scope, UNCOUNTED);
        GrantHolder caller = null;
        try {
            String token = connection.readToken().orElseThrow(() -> new IOException("No greeting"));
            deadline.cancel(false);
            caller = holderOf(token, scope).orElse(null);
            if (caller == null || !caller.connect(scope)) {
                deadline = callers.deadline(scope, UNCOUNTED);
            }
            serveAll(connection, Tokens.sha256(token), caller);
            deadline.cancel(false);
            deadline = callers.deadline(scope, UNCOUNTED);
            connection.drain();
        } catch (IOException e) {
            LOG.atDebug().addKeyValue("cause", e.toString()).log("A connection ended");
        } finally {
            deadline.cancel(false);
            scope.cut("closed");
            open.remove(scope);
            if (caller != null) {
                caller.disconnect(scope);
            }
        }
    }

    /** An agent may start while the gateway is cut off from Kafka. Its first request waits for its grant. */
    private Optional<GrantHolder> holderOf(String token, ConnectionScope scope) throws IOException {
        Optional<GrantHolder> known = callers.of(token);
        if (known.isPresent()) {
            return known;
        }
        return await(callers::areCurrent, scope) ? callers.of(token) : known;
    }

    private void serveAll(SandboxConnection connection, String tokenHash, @Nullable GrantHolder caller)
            throws IOException {
        for (var next = connection.next(); next.isPresent(); next = connection.next()) {
            Exchange exchange = next.get();
            try {
                Optional<Grant> grant = callers.grantOf(tokenHash);
                if (caller == null || grant.isEmpty()) {
                    exchange.closeAfterwards();
                    throw callers.areCurrent()
                            ? new Refusal(
                                    403, "no_grant", "This sandbox has no grant: its agent has ended or was revoked.")
                            : new Refusal(
                                    503,
                                    Denial.UNAVAILABLE,
                                    "The gateway cannot reach Kafka to find this sandbox's grant.");
                }
                Attempt.of(grant.get()).markThread();
                serve(exchange, grant.get(), caller);
            } catch (Refusal refusal) {
                exchange.refuse(refusal);
            } catch (RuntimeException e) {
                LOG.error("A request failed in the gateway", e);
                exchange.closeAfterwards();
                exchange.refuse(new Refusal(500, "api_error", "The gateway failed; the server's log has the cause."));
            }
            if (!exchange.leavesConnectionUsable()) {
                return;
            }
        }
    }

    private void serve(Exchange exchange, Grant grant, GrantHolder caller) throws IOException, Refusal {
        Route route = router.apply(exchange, grant);
        Optional<Refusal> limit = caller.admit(exchange);
        if (limit.isPresent()) {
            if (caller.mayReportLimit()) {
                route.recordDenial(exchange, grant, limit.get().asDenial());
            }
            throw limit.get();
        }
        try (BodyMemory.Share share = memory.new Share()) {
            // A freeze pauses sandboxes a moment after it closes the gateway. What they ask in between waits here.
            if (!await(() -> callers.tryToBegin(caller, grant, exchange), exchange.tether())) {
                var frozen =
                        new Refusal(503, Denial.FROZEN, "The gateway is frozen: nothing passes until that is lifted.");
                route.recordDenial(exchange, grant, frozen.asDenial());
                throw frozen;
            }
            exchange.takeRoomFrom(share);
            route.serve(exchange, grant);
        } finally {
            caller.release(exchange);
        }
    }

    /** False if the time for waiting runs out first. */
    private boolean await(BooleanSupplier condition, ConnectionScope scope) throws IOException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start >= callers.patience().toNanos()) {
                return false;
            }
            LockSupport.parkNanos(POLL.toNanos());
            Optional<String> cut = scope.cause();
            if (cut.isPresent()) {
                throw new IOException(cut.get());
            }
        }
        return true;
    }
}
