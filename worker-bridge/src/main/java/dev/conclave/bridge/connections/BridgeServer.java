package dev.conclave.bridge.connections;

import dev.conclave.bridge.reports.Reports;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.sandboxes.Grants;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.service.Platform;
import dev.conclave.schemas.Grant;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts connections, keeps one for each token, and tells it when its grant changes. */
public final class BridgeServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BridgeServer.class);

    private final ServerSocketChannel listener;
    private final int mostWaiting;
    private final Grants grants;
    private final Clock clock;
    private final Intake.Shared shared;
    private final Downloads downloads;
    private final Callbacks callbacks = new Callbacks();
    private final Set<Connection> open = new HashSet<>();
    private final Set<Connection> waiting = new LinkedHashSet<>();
    private final Map<String, Connection> byToken = new HashMap<>();
    private final Map<String, Intake> intakes = new HashMap<>();

    private BridgeServer(
            ServerSocketChannel listener,
            int mostWaiting,
            Grants grants,
            Clock clock,
            Intake.Shared shared,
            Downloads downloads) {
        this.downloads = downloads;
        this.listener = listener;
        this.mostWaiting = mostWaiting;
        this.grants = grants;
        this.clock = clock;
        this.shared = shared;
    }

    public static BridgeServer open(
            Platform platform, int mostWaiting, Grants grants, Reports reports, Publisher publisher, BlobStore blobs)
            throws IOException {
        var shared = new Intake.Shared(reports, publisher, platform.home().folder("run"), new Semaphore(1, true));
        ServerSocketChannel listener = platform.sockets()
                .bind(
                        SocketFolder.BRIDGE,
                        address -> ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                                .bind(address, 1024));
        var server = new BridgeServer(listener, mostWaiting, grants, platform.clock(), shared, new Downloads(blobs));
        grants.addListener(server::onGrant);
        Thread.ofPlatform().daemon().name("bridge-accept").start(server::accept);
        return server;
    }

    @Override
    public synchronized void close() throws IOException {
        listener.close();
        List.copyOf(open).forEach(Connection::close);
    }

    public synchronized Optional<LiveWorker> workerOf(Attempt attempt) {
        return byToken.entrySet().stream()
                .filter(entry -> entry.getValue().isAdmitted())
                .flatMap(entry -> grants.current(entry.getKey()).stream()
                        .filter(grant -> Attempt.of(grant).equals(attempt))
                        .map(grant -> new LiveWorker(this, entry.getValue(), grant)))
                .findFirst();
    }

    Callbacks callbacks() {
        return callbacks;
    }

    Optional<Grant> grantOf(String tokenSha256) {
        return grants.forReports(tokenSha256);
    }

    boolean grantsAreCurrent() {
        return grants.areCurrent();
    }

    Downloads downloads() {
        return downloads;
    }

    String assignmentOf(Grant grant) {
        return shared.reports().assignment(grant);
    }

    synchronized void onGreeted(Connection connection, String tokenSha256) {
        Connection earlier = byToken.put(tokenSha256, connection);
        if (earlier != null) {
            earlier.close();
        }
    }

    /** The attempt's intake, which outlives a connection. Empty while the token has no grant. */
    synchronized Optional<Intake> admit(Connection connection, String tokenSha256) {
        // Under the lock, so that a withdrawal either comes first or finds the intake to remove.
        return grantOf(tokenSha256).map(grant -> {
            waiting.remove(connection);
            return intakes.computeIfAbsent(tokenSha256, _ -> new Intake(grant, shared));
        });
    }

    synchronized void onClosed(Connection connection, @Nullable String tokenSha256) {
        open.remove(connection);
        waiting.remove(connection);
        if (tokenSha256 != null) {
            byToken.remove(tokenSha256, connection);
        }
    }

    private synchronized void onGrant(String tokenSha256, @Nullable Grant grant) {
        Connection connection = byToken.get(tokenSha256);
        if (grant == null) {
            intakes.remove(tokenSha256);
        }
        if (connection != null && grant == null) {
            connection.close();
        } else if (connection != null) {
            connection.wake();
        }
    }

    private void accept() {
        while (listener.isOpen()) {
            try {
                start(new Connection(listener.accept(), this, clock));
            } catch (IOException e) {
                if (listener.isOpen()) {
                    LOG.warn("Could not accept a worker: cause={}", e.toString());
                    LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                }
            }
        }
    }

    /** The oldest waiter makes room. A real worker comes back, so made-up tokens cannot lock it out. */
    private synchronized void start(Connection connection) {
        if (!listener.isOpen()) {
            connection.close();
            return;
        }
        if (waiting.size() >= mostWaiting) {
            Connection oldest = waiting.iterator().next();
            waiting.remove(oldest);
            oldest.close();
        }
        open.add(connection);
        waiting.add(connection);
        connection.start();
    }
}
