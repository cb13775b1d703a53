package dev.conclave.runapi;

import dev.conclave.runapi.access.OpenCalls;
import dev.conclave.runapi.rest.Health;
import dev.conclave.runapi.store.Endings;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;

/** What the process that hosts this service needs to know of it. */
public final class ServerState {
    private final InetAddress bind;
    private final IntSupplier port;
    private final Health health;
    private final OpenCalls requests;
    private final Endings endings;

    ServerState(InetAddress bind, IntSupplier port, Health health, OpenCalls requests, Endings endings) {
        this.bind = bind;
        this.port = port;
        this.health = health;
        this.requests = requests;
        this.endings = endings;
    }

    /** Where this machine reaches the API, such as {@code http://127.0.0.1:7070}. */
    public URI url() {
        String host = (bind.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bind).getHostAddress();
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port.getAsInt());
    }

    /** Whether a run can be served now. */
    public boolean isHealthy() {
        return health.check().problems().isEmpty();
    }

    /** Zero while a run is unfinished, an authorised request is open, or the database cannot tell. */
    public Duration idleFor() {
        if (!Objects.equals(health.check().activeRuns(), 0)) {
            return Duration.ZERO;
        }
        return Collections.min(List.of(requests.quietFor(), endings.sinceLast()));
    }
}
