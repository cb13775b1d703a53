package dev.conclave.worker.remote;

import dev.conclave.protocol.Greetings;
import dev.conclave.protocol.SocketNames;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.agent.WorkerEnvironment;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLSocket;

/**
 * Serves {@code bridge.sock} and {@code gateway.sock} inside the sandbox, and carries each connection to the node's TLS
 * listener for that socket. So the rest of the worker is the same wherever it runs.
 */
public final class Uplink implements Closeable {

    private static final Duration SEAL_PATIENCE = Duration.ofSeconds(10);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(250);

    private final WorkerEnvironment sandbox;
    private final TlsDialer dialer;
    private final Duration patience;
    private final List<ServerSocketChannel> listeners = new CopyOnWriteArrayList<>();

    private Uplink(WorkerEnvironment sandbox, TlsDialer dialer, Duration patience) {
        this.sandbox = sandbox;
        this.dialer = dialer;
        this.patience = patience;
    }

    /**
     * Returns once both listeners have proved who they are. A wrong certificate or a closed port is so reported at the
     * start, and not as the agent's time-out.
     *
     * @param patience for a listener that is away
     */
    public static Uplink open(Map<String, String> environment, Duration patience) throws IOException {
        var rest = new HashMap<>(environment);
        var dialer = new TlsDialer(
                take(rest, WorkerVariables.TLS_HOST),
                InetAddress.ofLiteral(take(rest, WorkerVariables.TLS_ADDRESS)),
                rest.remove(WorkerVariables.TLS_AUTHORITIES));
        int bridge = Integer.parseInt(take(rest, WorkerVariables.TLS_BRIDGE_PORT));
        int gateway = Integer.parseInt(take(rest, WorkerVariables.TLS_GATEWAY_PORT));
        String canary = rest.remove(WorkerVariables.CANARY);
        var uplink = new Uplink(WorkerEnvironment.of(rest), dialer, patience);
        try {
            uplink.serve(SocketNames.BRIDGE, bridge);
            uplink.serve(SocketNames.GATEWAY, gateway);
            if (canary != null) {
                SealCheck.require(canary, SEAL_PATIENCE);
            }
        } catch (IOException e) {
            uplink.close();
            throw e;
        }
        return uplink;
    }

    /** The worker's sandbox, whose agent inherits none of the uplink's variables. */
    public WorkerEnvironment sandbox() {
        return sandbox;
    }

    @Override
    public void close() throws IOException {
        for (ServerSocketChannel listener : listeners) {
            listener.close();
        }
    }

    private void serve(String socket, int port) throws IOException {
        dial(port).close();
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        listeners.add(listener);
        listener.bind(UnixDomainSocketAddress.of(sandbox.sockets().resolve(socket)), 1024);
        start(() -> acceptAll(listener, port));
    }

    private void acceptAll(ServerSocketChannel listener, int port) {
        while (listener.isOpen()) {
            try {
                SocketChannel local = listener.accept();
                if (!start(() -> carry(local, port))) {
                    local.close();
                }
            } catch (IOException closedOrOutOfDescriptors) {
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
    }

    private void carry(SocketChannel local, int port) {
        try (local;
                SSLSocket remote = dial(port)) {
            remote.getOutputStream().write(Greetings.tls(sandbox.token()));
            var sent = new CountDownLatch(1);
            if (start(() -> send(local, remote, sent))) {
                remote.getInputStream().transferTo(Channels.newOutputStream(local));
                local.shutdownOutput();
                new PausableDeadline(patience).await(sent);
            }
        } catch (IOException | InterruptedException e) {
            // Whoever connected sees the break, as it would with a socket of the node's own.
        }
    }

    private static void send(SocketChannel local, SSLSocket remote, CountDownLatch sent) {
        try (Closeable _ = remote::shutdownOutput) {
            Channels.newInputStream(local).transferTo(remote.getOutputStream());
        } catch (IOException e) {
            // A reply that came before the break is still to be read.
        } finally {
            sent.countDown();
        }
    }

    private SSLSocket dial(int port) throws IOException {
        long giveUp = System.nanoTime() + patience.toNanos();
        while (true) {
            try {
                return dialer.dial(port);
            } catch (IOException e) {
                if (e.getCause() instanceof CertificateException refusal) {
                    throw new IOException(
                            "The certificate of " + dialer.describe(port) + " was refused: " + refusal.getMessage()
                                    + "\nIt must be for tls.host, with its whole chain; a private authority goes in"
                                    + " tls.ca_file.",
                            e);
                }
                if (giveUp - System.nanoTime() < 0) {
                    throw new IOException(
                            dialer.describe(port) + " cannot be reached from the sandbox: " + e.getMessage()
                                    + "\nOpen that port to the sandboxes, or correct tls.address.",
                            e);
                }
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
    }

    /** False if there is no thread to be had. */
    private static boolean start(Runnable task) {
        try {
            Thread.ofPlatform().daemon().name("uplink").start(task);
            return true;
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    private static String take(Map<String, String> environment, String name) throws IOException {
        String value = environment.remove(name);
        if (value == null) {
            throw new IOException(name + " is not set, although " + WorkerVariables.TLS_HOST + " is.");
        }
        return value;
    }
}
