package dev.conclave.runapi;

import dev.conclave.runapi.access.OpenRequests;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.cluster.PlatformHealth;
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
    private final PlatformHealth health;
    private final OpenRequests requests;
    private final RunService runs;

    ServerState(InetAddress bind, IntSupplier port, PlatformHealth health, OpenRequests requests, RunService runs) {
        this.bind = bind;
        this.port = port;
        this.health = health;
        this.requests = requests;
        this.runs = runs;
    }

    /** Where this machine reaches the API, such as {@code http://127.0.0.1:7070}. */
    public URI url() {
        String host = (bind.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bind).getHostAddress();
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port.getAsInt());
    }

    /** Whether every service answers. A drain, a freeze or the lack of a backend may still keep runs from starting. */
    public boolean isHealthy() {
        return health.check().servicesAreUp();
    }

    /** Zero while a run is unfinished, an authorised request is open, or the database cannot tell. */
    public Duration idleFor() {
        if (!Objects.equals(health.check().activeRuns(), 0)) {
            return Duration.ZERO;
        }
        return Collections.min(List.of(requests.quietFor(), runs.sinceLastEnd()));
    }
}
