package dev.conclave.worker.relay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.protocol.Greetings;
import dev.conclave.protocol.SocketNames;
import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.agent.WorkerEnvironment;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Relays each loopback connection to the gateway, after a line with the token, so that tools need no password. */
public final class Relay implements Closeable {
    /** The same in every sandbox, so that an address which a run's set-up wrote into a file holds for its agents. */
    private static final int USUAL_PORT = 47113;

    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int HEAD_BYTES = 8 * 1024;
    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);
    private static final String AWAY = "Conclave's gateway is not answering. Try again later.\n";

    private final WorkerEnvironment sandbox;
    private final Duration patience;
    private final ServerSocketChannel listener;
    private final ExecutorService threads = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("relay").factory());

    // Only a collection frees a direct buffer, and a relay makes too little garbage to cause one.
    private final Queue<ByteBuffer> buffers = new ConcurrentLinkedQueue<>();

    private Relay(WorkerEnvironment sandbox, Duration patience, ServerSocketChannel listener) {
        this.sandbox = sandbox;
        this.patience = patience;
        this.listener = listener;
    }

    /** Starts to listen. A connection waits that long for a gateway that is away, and then gets a 503. */
    public static Relay open(WorkerEnvironment sandbox, Duration patience) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.INET);
        InetAddress loopback = InetAddress.ofLiteral("127.0.0.1");
        try {
            listener.bind(new InetSocketAddress(loopback, hasOwnNetwork(sandbox) ? USUAL_PORT : 0), 1024);
        } catch (BindException taken) {
            listener.bind(new InetSocketAddress(loopback, 0), 1024);
        }
        var relay = new Relay(sandbox, patience, listener);
        relay.threads.execute(relay::accept);
        return relay;
    }

    public int port() throws IOException {
        return ((InetSocketAddress) listener.getLocalAddress()).getPort();
    }

    /** The interrupt closes each channel that a thread waits on; left there, it would delay the JVM's exit. */
    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private void accept() {
        while (listener.isOpen()) {
            try {
                SocketChannel client = listener.accept();
                if (!start(() -> serve(client))) {
                    client.close();
                }
            } catch (IOException closedOrOutOfDescriptors) {
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
    }

    /** False if there is no thread to be had, as when the agent has reached the sandbox's limit on processes. */
    private boolean start(Runnable task) {
        try {
            threads.execute(task);
            return true;
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            return false;
        }
    }

    private void serve(SocketChannel client) {
        try (client;
                SocketChannel gateway = connect()) {
            if (gateway == null) {
                refuse(client);
                return;
            }
            client.setOption(StandardSocketOptions.TCP_NODELAY, true);
            writeAll(gateway, ByteBuffer.wrap(Greetings.gateway(sandbox.token())));
            if (!hasOwnNetwork(sandbox) || !servedInside(client, gateway)) {
                join(client, gateway);
            }
        } catch (IOException | InterruptedException e) {
            // Closing both ends is how each learns that the other has gone.
        }
    }

    /** Reads the client's first bytes. Unless they ask for a server of the agent's own, they go to the gateway. */
    private boolean servedInside(SocketChannel client, SocketChannel gateway) throws IOException, InterruptedException {
        ByteBuffer start = ByteBuffer.allocate(HEAD_BYTES);
        client.read(start);
        OwnServerRequest request = OwnServerRequest.parse(start.flip());
        try (SocketChannel server = request == null || request.port() == port() ? null : request.connect()) {
            if (request == null || server == null) {
                writeAll(gateway, start);
                return false;
            }
            gateway.close();
            writeAll(client, ISO_8859_1.encode(request.forClient()));
            writeAll(server, ISO_8859_1.encode(request.forServer()));
            join(client, server);
            return true;
        }
    }

    private void join(SocketChannel client, SocketChannel other) throws IOException, InterruptedException {
        var sent = new CountDownLatch(1);
        if (start(() -> forward(client, other, sent))) {
            copy(other, client);
            client.shutdownOutput();
            new PausableDeadline(patience).await(sent);
        }
    }

    /** A worker with no sandbox works in a folder of the home, and shares loopback with the machine and other agents. */
    private static boolean hasOwnNetwork(WorkerEnvironment sandbox) {
        return sandbox.workspace().equals(Path.of("/workspace"));
    }

    private void forward(SocketChannel client, SocketChannel gateway, CountDownLatch sent) {
        try {
            try {
                copy(client, gateway);
            } finally {
                gateway.shutdownOutput();
            }
        } catch (IOException e) {
            // The gateway may have refused early. Its reply must still reach the client, so nothing is closed here.
        } finally {
            sent.countDown();
        }
    }

    private @Nullable SocketChannel connect() throws InterruptedException {
        var address = UnixDomainSocketAddress.of(sandbox.sockets().resolve(SocketNames.GATEWAY));
        for (var wait = new PausableDeadline(patience); !wait.isSpent(); ) {
            try {
                return SocketChannel.open(address);
            } catch (IOException restarting) {
                wait.sleep(RETRY_PAUSE);
            }
        }
        return null;
    }

    private void copy(SocketChannel from, SocketChannel to) throws IOException {
        ByteBuffer spare = buffers.poll();
        ByteBuffer buffer = spare == null ? ByteBuffer.allocateDirect(BUFFER_BYTES) : spare;
        try {
            while (from.read(buffer.clear()) >= 0) {
                writeAll(to, buffer.flip());
            }
        } finally {
            buffers.add(buffer);
        }
    }

    private static void refuse(SocketChannel client) throws IOException {
        // A close with the request unread would be a reset, which can overtake the reply.
        client.configureBlocking(false);
        client.read(ByteBuffer.allocate(BUFFER_BYTES));
        writeAll(
                client,
                UTF_8.encode("HTTP/1.1 503 Service Unavailable\r\nContent-Type: text/plain\r\nContent-Length: "
                        + AWAY.length() + "\r\nConnection: close\r\n\r\n" + AWAY));
    }

    private static void writeAll(SocketChannel channel, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }
}
