package dev.conclave.bridge.connections;

import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.schemas.Grant;
import java.time.Duration;
import java.util.Optional;

/** A worker that has its assignment, and is connected to this bridge. */
public final class LiveWorker {
    private final BridgeServer server;
    private final WorkerConnection connection;
    private final Grant grant;

    LiveWorker(BridgeServer server, WorkerConnection connection, Grant grant) {
        this.server = server;
        this.connection = connection;
        this.grant = grant;
    }

    public Grant grant() {
        return grant;
    }

    /** False for one that an earlier release started. */
    public boolean takesCalls() {
        return connection.takesCalls();
    }

    public boolean isGranted() {
        return server.grantOf(grant.getTokenSha256())
                .filter(current -> !current.getReportsOnly())
                .isPresent();
    }

    /** Has the worker open a connection for that call. Empty if it does not. */
    public Optional<PacketConnection> dial(String id, Duration patience) {
        try {
            return server.callbacks().await(grant.getTokenSha256(), id, () -> connection.askToCall(id), patience);
        } finally {
            connection.forgetCall(id);
        }
    }
}
