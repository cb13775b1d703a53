package dev.conclave.bridge.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.calls.CallRequest;
import dev.conclave.kit.calls.JsonPackets;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.protocol.Packet;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The port on which run-api asks for calls. It says nothing to anyone who lacks the service token. */
public final class CallListener implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CallListener.class);
    private static final int REQUEST_MILLIS = 10_000;
    private static final int TOKEN_BYTES = 4096;
    private static final int BACKLOG = 128;

    private final ServerSocket listener;
    private final ExecSettings settings;
    private final byte[] serviceToken;
    private final CallAuthorizer authorizer;
    private final Set<PacketConnection> open = ConcurrentHashMap.newKeySet();

    private CallListener(ServerSocket listener, ExecSettings settings, String serviceToken, CallAuthorizer authorizer) {
        this.listener = listener;
        this.settings = settings;
        this.serviceToken = serviceToken.getBytes(UTF_8);
        this.authorizer = authorizer;
    }

    public static CallListener open(ExecSettings settings, String serviceToken, CallAuthorizer authorizer)
            throws IOException {
        ServerSocket socket;
        try {
            socket = new ServerSocket(
                    settings.bind().getPort(), BACKLOG, settings.bind().getAddress());
        } catch (IOException e) {
            throw new IOException(
                    "The bridge cannot listen on " + settings.bind() + ": " + e.getMessage()
                            + ". Change exec.bind or exec.port.",
                    e);
        }
        var listener = new CallListener(socket, settings, serviceToken, authorizer);
        Thread.ofVirtual().name("calls-accept").start(listener::accept);
        return listener;
    }

    /** Where run-api reaches it, as {@code HOST:PORT}. */
    public String address() {
        return settings.host() + ":" + listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        open.forEach(PacketConnection::close);
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                Thread.ofVirtual().name("call").start(() -> serve(socket));
            } catch (IOException e) {
                if (!listener.isClosed()) {
                    LOG.atWarn().addKeyValue("cause", e.toString()).log("Could not accept a call");
                    LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                }
            }
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            PacketConnection caller = PacketConnection.over(socket);
            socket.setSoTimeout(REQUEST_MILLIS);
            if (!MessageDigest.isEqual(caller.read(TOKEN_BYTES).payload(), serviceToken)) {
                LOG.atWarn()
                        .addKeyValue("from", socket.getInetAddress())
                        .log("Refused a call without the service token");
                return;
            }
            Packet request = caller.read(CallRequest.MOST_BYTES);
            socket.setSoTimeout(0);
            open.add(caller);
            try {
                authorizer.connect(caller, JsonPackets.read(request, CallRequest.class));
            } finally {
                open.remove(caller);
            }
        } catch (IOException | InterruptedException e) {
            LOG.atDebug().addKeyValue("cause", e.toString()).log("A call has ended");
        }
    }
}
