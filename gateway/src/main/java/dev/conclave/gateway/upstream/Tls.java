package dev.conclave.gateway.upstream;

import dev.conclave.gateway.policy.Destination;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.springframework.util.function.SingletonSupplier;

/** TLS to an upstream, with its name checked. The trust store is read at first use, to keep start-up short. */
final class Tls {
    private static final int HANDSHAKE_MILLIS = 30_000;

    private final SingletonSupplier<SSLSocketFactory> sockets;

    Tls(List<Certificate> authorities) {
        sockets = SingletonSupplier.of(() -> trusting(authorities));
    }

    Socket over(Socket plain, Destination destination) throws IOException {
        var socket = (SSLSocket)
                sockets.obtain().createSocket(plain, destination.host().value(), destination.port(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.setSoTimeout(HANDSHAKE_MILLIS);
        try {
            socket.startHandshake();
        } catch (SSLHandshakeException e) {
            throw new IOException("TLS failed (a private CA goes in gateway.ca_file): " + e.getMessage(), e);
        }
        return socket;
    }

    private static SSLSocketFactory trusting(List<Certificate> authorities) {
        try {
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init((KeyStore) null);
            var all = new ArrayList<>(authorities);
            all.addAll(List.of(((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers()));
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : all) {
                store.setCertificateEntry("ca" + store.size(), certificate);
            }
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("Could not set TLS up", e);
        }
    }
}
