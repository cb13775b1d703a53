package dev.conclave.kit.tls;

import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.Greetings;
import dev.conclave.protocol.SocketNames;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import javax.net.ssl.SSLSocket;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Faces the internet for one of a node's sockets. A connection opens with {@code CONCLAVE-TLS 1 TOKEN}, and only if that
 * token has a grant is the rest relayed to the socket. So a stranger never reaches the service's own parsers, and a
 * remote sandbox has exactly what a local one has.
 */
public final class TlsListener implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(TlsListener.class);

    private static final int KEEP_ALIVE_SECONDS = 15;
    private static final Duration GRANT_POLL = Duration.ofMillis(50);

    /**
     * What callers may take.
     *
     * @param strangers the most connections that have shown no grant
     * @param patience for the handshake, the greeting and the grant together
     * @param ofOneToken the most connections of one sandbox
     */
    record Bounds(int strangers, Duration patience, int ofOneToken) {}

    private final ServerSocket server;
    private final TlsIdentity identity;
    private final Predicate<String> granted;
    private final SocketFolder sockets;
    private final String socket;
    private final Duration patience;
    private final int mostOfOneToken;
    private final UnauthenticatedConnections<Socket> lobby;
    private final Map<String, Integer> relayedByToken = new ConcurrentHashMap<>();
    private final Set<Closeable> open = ConcurrentHashMap.newKeySet();

    /** {@code granted} is asked about the hash of a token. */
    TlsListener(
            ServerSocket server,
            TlsIdentity identity,
            Predicate<String> granted,
            SocketFolder sockets,
            String socket,
            Bounds bounds) {
        this.server = server;
        this.identity = identity;
        this.granted = granted;
        this.sockets = sockets;
        this.socket = socket;
        patience = bounds.patience();
        lobby = new UnauthenticatedConnections<>(bounds.strangers());
        mostOfOneToken = bounds.ofOneToken();
        Thread.ofPlatform().daemon().name("tls-accept").start(this::acceptAll);
    }

    /** Listens for {@link SocketNames#BRIDGE} or {@link SocketNames#GATEWAY}. Null with no {@code tls} section. */
    public static @Nullable TlsListener open(Platform platform, GrantView grants, String socket) throws IOException {
        TlsSettings settings = TlsSettings.of(platform.configuration()).orElse(null);
        if (settings == null) {
            return null;
        }
        TlsIdentity identity = TlsIdentity.load(settings.certificateFile(), settings.keyFile());
        boolean bridge = socket.equals(SocketNames.BRIDGE);
        var address = new InetSocketAddress(settings.bind(), bridge ? settings.bridgePort() : settings.gatewayPort());
        ServerSocket server;
        try {
            server = new ServerSocket(address.getPort(), 1024, address.getAddress());
        } catch (IOException e) {
            throw new IOException("Could not listen on %s:%d (%s). Change tls.%s_port or tls.bind."
                    .formatted(
                            address.getHostString(), address.getPort(), e.getMessage(), bridge ? "bridge" : "gateway"));
        }
        LOG.atInfo()
                .addKeyValue("socket", socket)
                .addKeyValue("address", address)
                .log("Listening for remote sandboxes");
        // Above the gateway's own limit, which it enforces with a reply that names it.
        var bounds =
                new Bounds(512, Duration.ofSeconds(10), 2 * platform.limits().gatewayConnections() + 64);
        return new TlsListener(
                server,
                identity,
                hash -> (bridge ? grants.forReports(hash) : grants.current(hash)).isPresent(),
                platform.sockets(),
                socket,
                bounds);
    }

    @Override
    public void close() {
        cut(server);
        open.forEach(TlsListener::cut);
    }

    private void acceptAll() {
        while (!server.isClosed()) {
            try {
                Socket plain = server.accept();
                open.add(plain);
                lobby.enter(plain, sourceOf(plain)).ifPresent(TlsListener::cut);
                Thread.ofVirtual().name("tls").start(() -> serve(plain));
            } catch (IOException e) {
                if (!server.isClosed()) {
                    LOG.atWarn().addKeyValue("cause", e.toString()).log("Could not accept a connection");
                    LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
                }
            }
        }
    }

    /** It is the plain socket that gets closed: closing the TLS one can wait for a peer that does not read. */
    private void serve(Socket plain) {
        var admitted = new CompletableFuture<Boolean>();
        var _ = admitted.completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS)
                .thenAccept(inTime -> {
                    if (!inTime) {
                        cut(plain);
                    }
                });
        try (plain) {
            plain.setTcpNoDelay(true);
            plain.setKeepAlive(true);
            plain.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, KEEP_ALIVE_SECONDS);
            plain.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, KEEP_ALIVE_SECONDS);
            var secure = (SSLSocket) identity.sockets().createSocket(plain, null, true);
            secure.setEnabledProtocols(new String[] {"TLSv1.3"});
            Optional<String> hash =
                    Greetings.readToken(secure.getInputStream(), Greetings.TLS).map(Tokens::sha256);
            if (hash.isPresent() && awaitGrant(hash.get(), plain) && lobby.leave(plain) && admitted.complete(true)) {
                relay(secure, hash.get());
            }
        } catch (IOException | InterruptedException e) {
            LOG.atDebug().addKeyValue("cause", e.toString()).log("A remote connection has ended");
        } finally {
            admitted.complete(false);
            lobby.leave(plain);
            open.remove(plain);
        }
    }

    /** A worker calls a moment before its grant is written. No stranger can make this ask Kafka for anything. */
    private boolean awaitGrant(String hash, Socket plain) throws InterruptedException {
        while (!plain.isClosed() && !server.isClosed()) {
            if (granted.test(hash)) {
                return true;
            }
            Thread.sleep(GRANT_POLL);
        }
        return false;
    }

    private void relay(SSLSocket secure, String hash) throws IOException, InterruptedException {
        try {
            if (relayedByToken.merge(hash, 1, Integer::sum) <= mostOfOneToken) {
                SocketChannel service = sockets.reach(socket, SocketChannel::open);
                open.add(service);
                try (service) {
                    new SocketSplice(secure, service).run();
                } finally {
                    open.remove(service);
                }
            }
        } finally {
            relayedByToken.computeIfPresent(hash, (_, count) -> count == 1 ? null : count - 1);
        }
    }

    /** An IPv4 address, or the 64 bits of an IPv6 one that its holder cannot choose. */
    private static String sourceOf(Socket plain) {
        byte[] address = plain.getInetAddress().getAddress();
        return HexFormat.of().formatHex(address, 0, Math.min(address.length, 8));
    }

    private static void cut(Closeable connection) {
        try {
            connection.close();
        } catch (IOException e) {
            LOG.debug("Could not close a socket", e);
        }
    }
}
