package dev.conclave.gateway.http;

import java.io.Closeable;
import java.io.IOException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ties upstream sockets and waits to one connection of a sandbox, so that any thread can end them all at once. */
public final class ConnectionScope {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionScope.class);

    private final Set<Closeable> tied = new HashSet<>();
    private @Nullable String cause;

    /**
     * Has the resource closed by a cut.
     *
     * @throws IOException if the cut has already come, in which case the resource is closed now
     */
    public synchronized void tie(Closeable resource) throws IOException {
        if (cause != null) {
            resource.close();
            throw new IOException(cause);
        }
        tied.add(resource);
    }

    public synchronized void untie(Closeable resource) {
        tied.remove(resource);
    }

    /** Closes all that is tied, now and later. The first reason is kept. */
    public synchronized void cut(String reason) {
        if (cause == null) {
            cause = reason;
        }
        for (Closeable resource : tied) {
            try {
                resource.close();
            } catch (IOException e) {
                LOG.debug("Could not close a socket", e);
            }
        }
        tied.clear();
    }

    /** Why it was cut, if it was. */
    public synchronized Optional<String> cause() {
        return Optional.ofNullable(cause);
    }

    /** A fault in words. After a cut, the fault is only its symptom. */
    public String explain(Exception fault) {
        return cause().orElseGet(() ->
                Objects.requireNonNullElse(fault.getMessage(), fault.getClass().getSimpleName()));
    }
}
