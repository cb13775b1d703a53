package dev.conclave.gateway.upstream;

import dev.conclave.kit.hosts.HostName;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Finds a host's addresses: in the name itself, in {@code gateway.hosts}, or by a lookup. */
public final class Resolver implements AutoCloseable {
    /** The system's resolver, as {@link InetAddress#getAllByName} is. */
    public interface Lookup {
        InetAddress[] of(String name) throws UnknownHostException;
    }

    private final Map<HostName, InetAddress> fixed;
    private final Lookup lookup;

    /** A lookup blocks in native code, where it would hold up the few threads that carry all connections. */
    private final ExecutorService threads = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("gateway-dns").factory());

    public Resolver(Map<HostName, InetAddress> fixed, Lookup lookup) {
        this.fixed = fixed;
        this.lookup = lookup;
    }

    /** None if the name is unknown or no answer came. */
    public List<InetAddress> resolve(HostName host) {
        Optional<InetAddress> known = Optional.ofNullable(fixed.get(host)).or(host::address);
        if (known.isPresent()) {
            return List.of(known.get());
        }
        try {
            return List.of(threads.submit(() -> lookup.of(host.value())).get(15, TimeUnit.SECONDS));
        } catch (ExecutionException | TimeoutException e) {
            return List.of();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
