package dev.conclave.bridge.relay;

import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.tls.SocketSplice;
import dev.conclave.protocol.Greetings;
import dev.conclave.protocol.SocketNames;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;

/** Serves {@code gateway.sock}, and carries each connection that shows a granted token to a gateway elsewhere. It decides nothing else. */
public final class GatewayRelay implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(GatewayRelay.class);

    private static final int PATIENCE_MS = 10_000;

    private final RelaySettings settings;
    private final GrantView grants;
    private final ServerSocketChannel listener;
    private final SSLSocketFactory tls;
    private final int mostOfOneToken;
    private final Map<String, Integer> relayedByToken = new ConcurrentHashMap<>();
    private final Set<Closeable> open = ConcurrentHashMap.newKeySet();

    private GatewayRelay(RelaySettings settings, GrantView grants, ServerSocketChannel listener, int mostOfOneToken) {
        this.settings = settings;
        this.grants = grants;
        this.listener = listener;
        this.mostOfOneToken = mostOfOneToken;
        PemSslStore trusted = settings.authorities().isEmpty() ? null : PemSslStore.of(settings.authorities(), null);
        tls = SslBundle.of(new PemSslStoreBundle((PemSslStore) null, trusted))
                .createSslContext()
                .getSocketFactory();
    }

    public static GatewayRelay open(RelaySettings settings, Platform platform, GrantView grants) throws IOException {
        ServerSocketChannel listener = platform.sockets()
                .bind(
                        SocketNames.GATEWAY,
                        address -> ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                                .bind(address, 1024));
        // Above the gateway's own limit, which it enforces with a reply that names it.
        var relay = new GatewayRelay(
                settings, grants, listener, 2 * platform.limits().gatewayConnections());
        Thread.ofPlatform().daemon().name("relay-accept").start(relay::acceptAll);
        return relay;
    }

    @Override
    public void close() {
        cut(listener);
        open.forEach(GatewayRelay::cut);
    }

    private void acceptAll() {
        while (listener.isOpen()) {
            try {
                SocketChannel local = listener.accept();
                open.add(local);
                Thread.ofVirtual().name("relay").start(() -> serve(local));
            } catch (IOException e) {
                if (listener.isOpen()) {
                    LOG.atWarn().addKeyValue("cause", e.toString()).log("Could not accept a connection");
                    LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
                }
            }
        }
    }

    private void serve(SocketChannel local) {
        var greeted = new CompletableFuture<Boolean>();
        var _ = greeted.completeOnTimeout(false, PATIENCE_MS, TimeUnit.MILLISECONDS)
                .thenAccept(inTime -> {
                    if (!inTime) {
                        cut(local);
                    }
                });
        try (local) {
            Optional<String> token = Greetings.readToken(Channels.newInputStream(local), Greetings.GATEWAY);
            if (greeted.complete(true) && token.flatMap(grants::ofToken).isPresent()) {
                carry(local, token.orElseThrow());
            }
        } catch (IOException | InterruptedException e) {
            LOG.atDebug().addKeyValue("cause", e.toString()).log("A relayed connection has ended");
        } finally {
            open.remove(local);
        }
    }

    private void carry(SocketChannel local, String token) throws IOException, InterruptedException {
        try (var plain = new Socket(Proxy.NO_PROXY)) {
            if (relayedByToken.merge(token, 1, Integer::sum) <= mostOfOneToken) {
                SSLSocket remote = dial(plain);
                remote.getOutputStream().write(Greetings.tls(token));
                remote.getOutputStream().write(Greetings.gateway(token));
                new SocketSplice(remote, local).run();
            }
        } finally {
            relayedByToken.computeIfPresent(token, (_, count) -> count == 1 ? null : count - 1);
        }
    }

    private SSLSocket dial(Socket plain) throws IOException {
        String host = settings.host().value();
        try {
            plain.setTcpNoDelay(true);
            plain.setKeepAlive(true);
            plain.connect(new InetSocketAddress(host, settings.port()), PATIENCE_MS);
            var secure = (SSLSocket) tls.createSocket(plain, host, settings.port(), true);
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secure.setSSLParameters(parameters);
            secure.setSoTimeout(PATIENCE_MS);
            secure.startHandshake();
            secure.setSoTimeout(0);
            return secure;
        } catch (IOException e) {
            LOG.atWarn()
                    .addKeyValue("host", host)
                    .addKeyValue("cause", e.toString())
                    .log("The gateway cannot be reached; check gateway_relay");
            throw e;
        }
    }

    private static void cut(Closeable connection) {
        try {
            connection.close();
        } catch (IOException e) {
            LOG.debug("Could not close a socket", e);
        }
    }
}
