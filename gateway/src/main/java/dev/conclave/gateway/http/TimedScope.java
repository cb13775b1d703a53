package dev.conclave.gateway.http;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** A scope within a connection's, which a time-out cuts alone: the agent's connection is left for the answer. */
public final class TimedScope implements AutoCloseable {
    private final ConnectionScope scope = new ConnectionScope();
    private final Closeable cutByOuter = () -> scope.cut("the agent's connection was cut");
    private final ConnectionScope outer;
    private final Thread timer;

    /**
     * Starts the clock.
     *
     * @param setting the key that sets the patience
     */
    public TimedScope(ConnectionScope outer, Duration patience, String setting) throws IOException {
        this.outer = outer;
        outer.tie(cutByOuter);
        timer = Thread.ofVirtual().start(() -> {
            try {
                Thread.sleep(patience);
                scope.cut("it took more than " + patience.toSeconds() + " s (" + setting + ")");
            } catch (InterruptedException finishedInTime) {
                Thread.currentThread().interrupt();
            }
        });
    }

    public ConnectionScope scope() {
        return scope;
    }

    @Override
    public void close() {
        timer.interrupt();
        outer.untie(cutByOuter);
    }
}
