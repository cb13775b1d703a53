package dev.conclave.bridge.connections;

import dev.conclave.bridge.reports.FrameToEvent;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.kit.service.Platform;
import dev.conclave.protocol.SocketNames;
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
    private final GrantView grants;
    private final Clock clock;
    private final FramePublisher.Shared shared;
    private final BlobSender downloads;
    private final WorkerCallbacks callbacks = new WorkerCallbacks();
    private final Set<WorkerConnection> open = new HashSet<>();
    private final Set<WorkerConnection> waiting = new LinkedHashSet<>();
    private final Map<String, WorkerConnection> byToken = new HashMap<>();
    private final Map<String, FramePublisher> intakes = new HashMap<>();

    private BridgeServer(
            ServerSocketChannel listener,
            int mostWaiting,
            GrantView grants,
            Clock clock,
            FramePublisher.Shared shared,
            BlobSender downloads) {
        this.downloads = downloads;
        this.listener = listener;
        this.mostWaiting = mostWaiting;
        this.grants = grants;
        this.clock = clock;
        this.shared = shared;
    }

    public static BridgeServer open(
            Platform platform,
            int mostWaiting,
            GrantView grants,
            FrameToEvent reports,
            Publisher publisher,
            TrailProgress trail,
            BlobStore blobs)
            throws IOException {
        var shared = new FramePublisher.Shared(
                reports, publisher, trail, platform.home().folder("run"), new Semaphore(1, true));
        ServerSocketChannel listener = platform.sockets()
                .bind(
                        SocketNames.BRIDGE,
                        address -> ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                                .bind(address, 1024));
        var server = new BridgeServer(listener, mostWaiting, grants, platform.clock(), shared, new BlobSender(blobs));
        grants.addListener(server::onGrant);
        Thread.ofPlatform().daemon().name("bridge-accept").start(server::accept);
        return server;
    }

    @Override
    public synchronized void close() throws IOException {
        listener.close();
        List.copyOf(open).forEach(WorkerConnection::close);
    }

    public synchronized Optional<LiveWorker> workerOf(Attempt attempt) {
        return byToken.entrySet().stream()
                .filter(entry -> entry.getValue().isAdmitted())
                .flatMap(entry -> grants.current(entry.getKey()).stream()
                        .filter(grant -> Attempt.of(grant).equals(attempt))
                        .map(grant -> new LiveWorker(this, entry.getValue(), grant)))
                .findFirst();
    }

    WorkerCallbacks callbacks() {
        return callbacks;
    }

    /** It may wait for Kafka, so it is never called with the lock held. */
    Optional<Grant> grantOf(String tokenSha256) {
        return grants.whole(tokenSha256);
    }

    boolean grantsAreCurrent() {
        return grants.areCurrent();
    }

    BlobSender downloads() {
        return downloads;
    }

    String assignmentOf(Grant grant) {
        return shared.reports().assignment(grant);
    }

    String textOf(Object field) {
        return shared.reports().whole(field);
    }

    synchronized void onGreeted(WorkerConnection connection, String tokenSha256) {
        grants.expect(tokenSha256, true);
        WorkerConnection earlier = byToken.put(tokenSha256, connection);
        if (earlier != null) {
            earlier.close();
        }
    }

    /** The attempt's intake, which outlives a connection. Empty while the token has no grant. */
    Optional<FramePublisher> admit(WorkerConnection connection, String tokenSha256) {
        Optional<Grant> whole = grantOf(tokenSha256);
        // Under the lock, so that a withdrawal either comes first or finds the intake to remove.
        synchronized (this) {
            return whole.filter(_ -> grants.forReports(tokenSha256).isPresent()).map(grant -> {
                waiting.remove(connection);
                return intakes.computeIfAbsent(tokenSha256, _ -> new FramePublisher(grant, shared));
            });
        }
    }

    synchronized void onClosed(WorkerConnection connection, @Nullable String tokenSha256) {
        open.remove(connection);
        waiting.remove(connection);
        if (tokenSha256 != null && byToken.remove(tokenSha256, connection)) {
            grants.expect(tokenSha256, false);
        }
    }

    private synchronized void onGrant(String tokenSha256, @Nullable Grant grant) {
        WorkerConnection connection = byToken.get(tokenSha256);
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
                start(new WorkerConnection(listener.accept(), this, clock));
            } catch (IOException e) {
                if (listener.isOpen()) {
                    LOG.atWarn().addKeyValue("cause", e.toString()).log("Could not accept a worker");
                    LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                }
            }
        }
    }

    /** The oldest waiter makes room. A real worker comes back, so made-up tokens cannot lock it out. */
    private synchronized void start(WorkerConnection connection) {
        if (!listener.isOpen()) {
            connection.close();
            return;
        }
        if (waiting.size() >= mostWaiting) {
            WorkerConnection oldest = waiting.iterator().next();
            waiting.remove(oldest);
            oldest.close();
        }
        open.add(connection);
        waiting.add(connection);
        connection.start();
    }
}
